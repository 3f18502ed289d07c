package advisorylock.config;

import advisorylock.lock.Engine;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one member.
 *
 * @param engine as the URL's scheme has it; only the server can tell MySQL from MariaDB
 * @param configuredHost the name that TLS verifies and an IAM token is for; the address's host, unless discovered
 * @param user read anew at each login, like the password
 * @param awsIam null unless the password is an RDS token
 * @param driverOptions from the allow-list, spelt as the driver wants them
 */
public record Endpoint(
        Engine engine,
        Address address,
        String configuredHost,
        String database,
        Secret user,
        Secret password,
        @Nullable AwsIam awsIam,
        TlsMode tlsMode,
        TlsFiles tlsFiles,
        Map<String, String> driverOptions) {
    /** {@code PREFER} uses TLS, unverified, if the server offers it. */
    public enum TlsMode {
        DISABLE,
        PREFER,
        REQUIRE,
        VERIFY_CA,
        VERIFY_FULL
    }

    /** The region is empty where it is to come from the host name or from the SDK's usual sources. */
    public record AwsIam(String region) {}

    public String name() {
        return address.toString();
    }

    /** The member at one of the IP addresses of this host name. */
    public Endpoint at(String ipAddress) {
        return new Endpoint(
                engine,
                new Address(ipAddress, address.port()),
                configuredHost,
                database,
                user,
                password,
                awsIam,
                tlsMode,
                tlsFiles,
                driverOptions);
    }
}
