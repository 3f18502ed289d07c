package advisorylock.cli;

/** What the process exits with. Held and overdue locks are no reason to fail. */
final class ExitCode {
    static final int FINE = 0;

    /** A member or a cluster cannot be seen in full, or no exporter answers. */
    static final int PROBLEM = 1;

    /** The arguments or the configuration are wrong. */
    static final int BAD_USAGE = 2;

    private ExitCode() {}
}
