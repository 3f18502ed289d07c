package advisorylock.source;

import advisorylock.config.Endpoint;
import advisorylock.config.SampleRequest;
import advisorylock.lock.Sample;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Samples a server over one connection. Each call passes that same connection, perhaps in a new wrapper. */
public interface LockReader {
    String ADD_THE_OTHERS = " Each server has locks of its own, so add the others to url.";

    Sample read(Connection connection, SampleRequest request) throws SQLException, SampleFailure;

    /** Sentences for {@code check} about what works today but deserves a look, such as replicas that are not listed. */
    default List<String> remarks(Connection connection, Endpoint endpoint, int membersConfigured) throws SQLException {
        return List.of();
    }

    static String unlistedReplicas(long replicas, int membersConfigured) {
        return "The server has " + replicas + (replicas == 1 ? " replica" : " replicas")
                + ", but the configuration lists " + (membersConfigured - 1) + " besides it." + ADD_THE_OTHERS;
    }
}
