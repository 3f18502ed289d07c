package advisorylock.source;

import advisorylock.config.Endpoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

/** Logs in to one member, with the password that it has at that moment. */
final class Dialer {
    private final EngineDriver dialect;
    private String password = "";

    Dialer(EngineDriver dialect) {
        this.dialect = dialect;
    }

    Connection logIn(Endpoint endpoint, Wire wire) throws SQLException {
        password = endpoint.password().reveal();
        Properties properties = dialect.properties(endpoint);
        properties.putAll(endpoint.driverOptions());
        properties.setProperty("user", endpoint.user().reveal());
        // Always given, or the PostgreSQL driver would read ~/.pgpass.
        properties.setProperty("password", password);
        return wire.connect(dialect.jdbcDriver(), dialect.url(endpoint), properties);
    }

    /** Removes the password from a driver's or a server's message. */
    String scrub(String message, Endpoint endpoint) {
        // Blanking out the user's name would give away that it is the password.
        return endpoint.user().reveal().contains(password) ? message : message.replace(password, "(password)");
    }
}
