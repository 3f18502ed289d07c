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
        OTHER
    }

    public Problem(Reason reason, String message, String advice) {
        this(reason, message, advice, List.of(), List.of());
    }

    public static Problem truncated(int maxLocks) {
        return new Problem(
                Reason.TRUNCATED,
                "more than " + maxLocks + " locks are held, so the counts are a minimum",
                "End the session that leaks locks, or raise sampling.max-locks.");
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
