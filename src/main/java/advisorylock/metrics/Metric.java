package advisorylock.metrics;

import advisorylock.lock.Text;

/** Every metric of the exporter's own. {@code docs/metrics.md} is kept equal to this by a test. */
enum Metric {
    HOLDERS(Scope.LOCK, "Holds, whether or not the detail lists them."),
    WAITERS(Scope.LOCK, "Requests that wait."),
    HELD_AGE_SECONDS(Scope.LOCK, "Observed age of the oldest hold; 0 when free."),
    HELD_AGE_LOWER_BOUND_SECONDS(Scope.LOCK, "The largest age that the server proves. Never above the truth."),
    HELD_AGE_UPPER_BOUND_SECONDS(Scope.LOCK, "The largest age that a hold can have. Never below the truth."),
    WAIT_AGE_SECONDS(Scope.LOCK, "The longest current wait."),
    OVERDUE_HOLDS(Scope.LOCK, "Holds past max-hold."),
    OVERDUE_WAITERS(Scope.LOCK, "Waiters past max-wait, or behind an overdue hold."),
    BLOCKED_AGE_SECONDS(Scope.LOCK, "PostgreSQL: the longest wait for another type of lock behind a holder."),
    INTERRUPTED_HOLDS_TOTAL(
            Scope.LOCK, "Holds that were open when their server restarted, crashed, was replaced or failed over."),
    HOLD_LIMIT_SECONDS(Scope.CLUSTER_LOCK, "The lock's max-hold; absent where there is none."),
    MIN_HOLDERS(Scope.CLUSTER_LOCK, "The lock's min-holders; absent where there is none."),
    DUPLICATED_KEYS(Scope.CLUSTER_LOCK, "Keys held in conflicting modes on two servers at once."),
    KEY_HELD_AGE_SECONDS(
            Scope.KEY.and("mode", "session", "user", "application", "client"),
            "Observed age of one hold, labelled as at first sight."),
    KEY_WAITERS(Scope.KEY, "Requests that wait for a listed key."),
    KEYS_OMITTED(Scope.MEMBER, "Holds left out of the detail, not counting ignored ones."),
    MEMBER_UP(Scope.MEMBER, "1 while the latest attempt gave a usable sample no older than interval + timeout."),
    MEMBER_PROBLEM(
            Scope.MEMBER.and("reason"), "1 while a problem lasts. If the member is up, the view of it is partial."),
    MEMBER_PRIMARY(Scope.MEMBER, "1 when the server is writable."),
    MEMBER_INFO(Scope.MEMBER.and("engine", "version"), "The server's engine and version."),
    MEMBER_LOCK_TABLE_CAPACITY(Scope.MEMBER, "PostgreSQL: the nominal capacity of the lock table."),
    SAMPLES_TOTAL(Scope.MEMBER, "Attempts to sample."),
    SAMPLE_FAILURES_TOTAL(Scope.MEMBER, "Attempts that gave no usable sample."),
    SAMPLE_DURATION_SECONDS(Scope.MEMBER, "How long the latest attempt took."),
    SAMPLE_LAST_SUCCESS_TIMESTAMP_SECONDS(
            Scope.MEMBER, "When the latest usable sample was taken. Ages are as of this moment."),
    EXPORTER_BUILD_INFO(Scope.NONE.and("version"), "The exporter's version."),
    EXPORTER_CONFIG_LAST_RELOAD_SUCCESSFUL(Scope.NONE, "1 if the configuration was valid when it was last read."),
    EXPORTER_CONFIG_LAST_RELOAD_SUCCESS_TIMESTAMP_SECONDS(Scope.NONE, "When the running configuration was loaded.");

    /** A list of label names, as one immutable text. */
    record Scope(String names) {
        static final Scope NONE = new Scope("");
        static final Scope CLUSTER_LOCK = NONE.and("db_cluster", "lock");
        static final Scope MEMBER = NONE.and("db_cluster", "member");
        static final Scope LOCK = MEMBER.and("lock");
        static final Scope KEY = LOCK.and("database", "key");

        Scope and(String... more) {
            return new Scope((names + " " + String.join(" ", more)).strip());
        }
    }

    private final String labelNames;
    private final String help;

    Metric(Scope scope, String help) {
        this.labelNames = scope.names;
        this.help = help;
    }

    String fullName() {
        return "advisory_lock_" + Text.lower(this);
    }

    String[] labelNames() {
        return labelNames.isEmpty() ? new String[0] : labelNames.split(" ", -1);
    }

    String help() {
        return help;
    }

    boolean isCounter() {
        return name().endsWith("_TOTAL");
    }

    boolean isInfo() {
        return name().endsWith("_INFO");
    }
}
