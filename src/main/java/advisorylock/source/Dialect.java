package advisorylock.source;

import advisorylock.config.Endpoint;
import advisorylock.config.Settings;
import advisorylock.lock.Key;
import advisorylock.lock.Problem;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.rule.Rules;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;

/** What differs between engines. An instance serves one member, and may remember things between samples. */
public interface Dialect {

    Driver driver() throws SQLException;

    /** Has only the host and the port, since drivers let a URL override their properties. */
    String url(Endpoint endpoint);

    /** All but the user and the password. They must send the driver to {@link Wire} for its socket and its TLS. */
    Properties properties(Endpoint endpoint);

    /** A connection is {@code fresh} the first time that it is passed. */
    Sample sample(Connection connection, boolean fresh, Settings.Sampling settings, Rules rules)
            throws SQLException, SampleFailure;

    /** The meaning of an error that is particular to this engine. */
    Optional<Problem> explain(SQLException error, Endpoint endpoint);

    String endingStatement(Session holder, Key key);

    /** The server gives up a little before the exporter does, which spares the connection. */
    static long serverTimeoutMillis(Settings.Sampling settings) {
        return settings.timeout().toMillis() * 9 / 10;
    }
}
