package advisorylock.source;

import advisorylock.config.Endpoint;
import advisorylock.lock.Clock;
import advisorylock.lock.Problem;
import advisorylock.source.pool.JdbcSettings;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** How to connect to one kind of server, and to read it. It has no state, so one serves all members. */
public interface EngineDriver extends JdbcSettings {
    /** A reader for a new connection. What is known of the server carries over from the member's previous reader. */
    LockReader newReader(Clock clock, @Nullable LockReader previous);

    /** The meaning of an error that is particular to this engine, or else null. */
    @Nullable
    Problem explain(SQLException error, Endpoint endpoint);
}
