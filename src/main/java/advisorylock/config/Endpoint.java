package advisorylock.config;

import advisorylock.lock.Engine;
import java.util.Map;

/**
 * How to reach one member.
 *
 * @param engine as the URL's scheme has it; only the server can tell MySQL from MariaDB
 * @param driverOptions from the allow-list, spelt as the driver wants them
 */
public record Endpoint(
        Engine engine,
        Address address,
        String database,
        String user,
        Secret password,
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

    public String name() {
        return address.toString();
    }
}
