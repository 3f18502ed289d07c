package advisorylock.source;

import advisorylock.config.Endpoint;
import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** How to connect to one kind of server. It has no state, so one serves all members. */
public interface EngineDriver {
    Driver jdbcDriver() throws SQLException;

    /** Has only the host and the port, since drivers let a URL override their properties. */
    String url(Endpoint endpoint);

    /** All but the user and the password. They must make the driver use the exporter's socket and TLS. */
    Properties properties(Endpoint endpoint);

    /** A reader for a new connection. What is known of the server carries over from the member's previous reader. */
    LockReader newReader(Clock clock, @Nullable LockReader previous);

    /** The meaning of an error that is particular to this engine. */
    Optional<Problem> explain(SQLException error, Endpoint endpoint);
}
