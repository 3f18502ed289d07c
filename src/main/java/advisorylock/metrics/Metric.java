package advisorylock.metrics;

import advisorylock.lock.Text;
import io.prometheus.metrics.model.snapshots.MetricMetadata;

/** Every metric of the exporter's own. {@code docs/metrics.md} is kept equal to this by a test. */
enum Metric {
    HOLDERS(Scope.LOCK, "Holds, whether or not the detail lists them."),
    WAITERS(Scope.LOCK, "Requests that wait."),
    POLLERS(
            Scope.LOCK,
            "Sessions whose try-lock was just refused by a hold of kind job that is overdue or was seen twice."),
    HELD_AGE_SECONDS(Scope.LOCK, "Observed age of the oldest hold; 0 when free."),
    HELD_AGE_LOWER_BOUND_SECONDS(Scope.LOCK, "The largest age that the server proves. Never above the truth."),
    HELD_AGE_UPPER_BOUND_SECONDS(Scope.LOCK, "The largest age that a hold can have. Never below the truth."),
    WAIT_AGE_SECONDS(Scope.LOCK, "The longest current wait."),
    OVERDUE_HOLDS(Scope.LOCK, "Holds past max-hold."),
    OVERDUE_WAITERS(Scope.LOCK, "Waiters past max-wait, and waiters and pollers behind an overdue hold."),
    BLOCKED_AGE_SECONDS(Scope.LOCK, "PostgreSQL: the longest wait for another type of lock behind a holder."),
    INTERRUPTED_HOLDS_TOTAL(
            Scope.LOCK, "Holds that were open when their server restarted, crashed, was replaced or failed over."),
    VERDICT(
            Scope.VERDICT,
            "1 while the exporter sees a reason to alert. Only verdicts on unnamed keys have database and key."),
    VERDICT_HELD_SECONDS(
            Scope.VERDICT + " mode session user application client shared_connection",
            "Observed age of a hold that a verdict is about."),
    VERDICT_STUCK_SECONDS(
            Scope.VERDICT + " role session user application client",
            "How long one waiter or poller behind a blocking lock had been stuck when last seen."),
    INFO(Scope.CLUSTER_LOCK + " kind severity team", "A lock's kind, and the severity and team of its alerts."),
    CLUSTER_INFO(Scope.CLUSTER + " team", "The team of a cluster's alerts."),
    CLUSTER_PROBLEM(Scope.CLUSTER + " reason", "1 while a problem of the whole cluster lasts."),
    HOLD_LIMIT_SECONDS(Scope.CLUSTER_LOCK, "The lock's max-hold; absent where there is none."),
    MIN_HOLDERS(Scope.CLUSTER_LOCK, "The lock's min-holders; absent where there is none."),
    DUPLICATED_KEYS(Scope.CLUSTER_LOCK, "Keys held in conflicting modes on two servers at once."),
    KEY_HELD_AGE_SECONDS(
            Scope.KEY + " mode session user application client",
            "Observed age of one hold, labelled as at first sight."),
    KEY_WAITERS(Scope.KEY, "Requests that wait for a listed key."),
    KEYS_OMITTED(Scope.MEMBER, "Holds left out of the detail, not counting ignored ones."),
    MEMBER_UP(Scope.MEMBER, "1 while the latest attempt gave a usable sample no older than two intervals + timeout."),
    MEMBER_PROBLEM(
            Scope.MEMBER + " reason", "1 while a problem lasts. If the member is up, the view of it is partial."),
    MEMBER_PRIMARY(Scope.MEMBER, "1 when the server is writable."),
    MEMBER_INFO(Scope.MEMBER + " engine version", "The server's engine and version."),
    MEMBER_LOCK_TABLE_CAPACITY(Scope.MEMBER, "PostgreSQL: the nominal capacity of the lock table."),
    MEMBER_MAX_CONNECTIONS(Scope.MEMBER, "The server's max_connections."),
    SAMPLES_TOTAL(Scope.MEMBER, "Attempts to sample."),
    SAMPLE_FAILURES_TOTAL(Scope.MEMBER, "Attempts that gave no usable sample."),
    SAMPLE_DURATION_SECONDS(Scope.MEMBER, "How long the latest attempt took."),
    SAMPLE_LAST_SUCCESS_TIMESTAMP_SECONDS(
            Scope.MEMBER, "When the latest usable sample was taken. Ages are as of this moment."),
    EXPORTER_BUILD_INFO("version", "The exporter's version."),
    EXPORTER_CONFIG_LAST_RELOAD_SUCCESSFUL("", "1 if the configuration was valid when it was last read."),
    EXPORTER_CONFIG_LAST_RELOAD_SUCCESS_TIMESTAMP_SECONDS("", "When the running configuration was loaded."),
    EXPORTER_STORAGE_LAST_SAVE_SUCCESSFUL("", "0 while the state cannot be saved.");

    /** Label names, with spaces between them. */
    private static final class Scope {
        static final String CLUSTER = "db_cluster";
        static final String CLUSTER_LOCK = CLUSTER + " lock";
        static final String MEMBER = CLUSTER + " member";
        static final String LOCK = MEMBER + " lock";
        static final String KEY = LOCK + " database key";
        static final String VERDICT = LOCK + " verdict database key";
    }

    @SuppressWarnings("ImmutableEnumChecker") // never changed
    private final String[] labelNames;

    @SuppressWarnings("ImmutableEnumChecker") // the library's class is immutable
    private final MetricMetadata metadata;

    Metric(String labels, String help) {
        labelNames = labels.isEmpty() ? new String[0] : labels.split(" ", -1);
        // The writers add the suffix of a counter and of an info metric.
        metadata = new MetricMetadata(
                isCounter() || isInfo() ? fullName().substring(0, fullName().lastIndexOf('_')) : fullName(), help);
    }

    String fullName() {
        return "advisory_lock_" + Text.lower(this);
    }

    String[] labelNames() {
        return labelNames;
    }

    MetricMetadata metadata() {
        return metadata;
    }

    boolean isCounter() {
        return name().endsWith("_TOTAL");
    }

    boolean isInfo() {
        return name().endsWith("INFO");
    }
}
