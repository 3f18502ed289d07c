/** Tests of what ships beside the daemon for Prometheus: the rules, their runbook, the examples and the dashboards. */
package advisorylock.alerts;
