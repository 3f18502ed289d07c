package advisorylock.source.pool;

import advisorylock.config.Endpoint;
import advisorylock.lock.Problem.Reason;

/** Gives the password for one login. It is asked anew each time, so passwords may rotate or expire. */
public interface PasswordSource {
    String password(Endpoint member, String user, Deadline deadline) throws LoginFailure;

    /** The password that the member's configuration asks for. The AWS SDK is loaded only if that is a token. */
    static String configured(Endpoint member, String user, Deadline deadline) throws LoginFailure {
        return member.awsIam() != null
                ? AwsIamTokens.SHARED.password(member, user, deadline)
                : LoginFailure.readFile(Reason.AUTH, "password-file", member.password()::reveal);
    }
}
