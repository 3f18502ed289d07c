/**
 * The packaged exporter under faults: sick members, reloads, TLS, stalled clients and its stated limits. A {@link
 * Relay} stands in for the network. {@link Soak} is the long run behind {@code tools/soak}.
 */
package advisorylock.faults;
