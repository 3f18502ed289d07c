package advisorylock.source.pool;

import advisorylock.lock.Problem;
import advisorylock.lock.Problem.Reason;
import java.sql.SQLException;

/** The exporter could not begin to log in, and knows why. */
public final class LoginFailure extends SQLException {
    private final Problem problem;

    LoginFailure(Reason reason, String message, String advice) {
        super(message);
        problem = new Problem(reason, message, advice);
    }

    public static LoginFailure unusableFile(Reason reason, String message, String setting) {
        return new LoginFailure(
                reason,
                message,
                "Put the file right, or correct " + setting
                        + ". The exporter reads the file again at its next attempt, so it needs no restart.");
    }

    public Problem problem() {
        return problem;
    }
}
