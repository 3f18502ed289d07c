package advisorylock.source;

import advisorylock.config.SampleRequest;
import advisorylock.lock.Sample;
import java.sql.Connection;
import java.sql.SQLException;

/** Samples a server over one connection. Each call passes that same connection, perhaps in a new wrapper. */
public interface LockReader {
    Sample read(Connection connection, SampleRequest request) throws SQLException, SampleFailure;
}
