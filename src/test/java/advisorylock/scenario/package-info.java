/** What users see of the packaged exporter when things happen on real servers. Each scenario runs on every version. */
package advisorylock.scenario;
