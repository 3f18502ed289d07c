package advisorylock.source.pool;

import advisorylock.config.BadValue;
import advisorylock.lock.Problem;
import advisorylock.lock.Problem.Reason;
import java.sql.SQLException;
import java.util.function.Supplier;

/** The exporter could not begin to log in, and knows why. */
public final class LoginFailure extends SQLException {
    private final Problem problem;

    LoginFailure(Reason reason, String message, String advice) {
        super(message);
        problem = new Problem(reason, message, advice);
    }

    /** Reads a file that a login needs. A missing one is this member's problem, and no other's. */
    static <T> T readFile(Reason reason, String setting, Supplier<T> reader) throws LoginFailure {
        try {
            return reader.get();
        } catch (BadValue e) {
            throw unusableFile(reason, String.valueOf(e.getMessage()), setting);
        }
    }

    static LoginFailure unusableFile(Reason reason, String message, String setting) {
        return new LoginFailure(
                reason,
                message,
                "Create or repair the file, or correct " + setting
                        + ". The exporter reads the file again at its next attempt, so it needs no restart.");
    }

    public Problem problem() {
        return problem;
    }
}
