package advisorylock.source.pool;

import advisorylock.config.BadValue;
import advisorylock.config.Endpoint;
import advisorylock.lock.Problem.Reason;

/** Gives the password for one login. It is asked anew each time, so passwords may rotate or expire. */
public interface PasswordSource {
    String password(Endpoint member, String user, Deadline deadline) throws LoginFailure;

    /** The password that the member's configuration asks for. */
    static String configured(Endpoint member, String user, Deadline deadline) throws LoginFailure {
        try {
            return member.password().reveal();
        } catch (BadValue e) {
            throw LoginFailure.unusableFile(Reason.AUTH, e.getMessage(), "password-file");
        }
    }
}
