package advisorylock.lock;

import java.util.List;
import java.util.StringJoiner;

/**
 * Why a member cannot be seen, or only in part, and how to mend it.
 *
 * @param advice the remedy in words
 * @param statements SQL for an administrator to paste
 * @param serverOptions lines for the {@code [mysqld]} section of the server's option file
 */
public record Problem(
        Reason reason, String message, String advice, List<String> statements, List<String> serverOptions) {

    /** The values of the {@code reason} label. */
    public enum Reason {
        CONNECT,
        TLS,
        AUTH,
        TIMEOUT,
        PRIVILEGE,
        INSTRUMENTATION,
        TRUNCATED,
        LOCK_TABLE_FULL,
        UNSUPPORTED,
        BALANCED,
        OTHER,
        /** This and the next are problems of a whole cluster. */
        NO_PRIMARY,
        DISCOVERY
    }

    public Problem(Reason reason, String message, String advice) {
        this(reason, message, advice, List.of(), List.of());
    }

    public static Problem truncated(int maxLocks) {
        return new Problem(
                Reason.TRUNCATED,
                "more than " + maxLocks
                        + " locks are held; all are counted, but the sessions that hold the most are tracked only in part",
                "End the session that leaks locks. If the locks are all needed, raise sampling.max-locks and the exporter's memory limit.");
    }

    /** The whole remedy on one line. */
    public String remedy() {
        StringJoiner remedy = new StringJoiner(" ").add(advice);
        statements.forEach(remedy::add);
        if (!serverOptions.isEmpty()) {
            remedy.add("Server options: " + String.join(" ", serverOptions));
        }
        return remedy.toString();
    }
}
