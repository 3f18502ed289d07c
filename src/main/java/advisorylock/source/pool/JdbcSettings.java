package advisorylock.source.pool;

import advisorylock.config.Endpoint;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;

/** The JDBC driver of one engine, and what to tell it. */
public interface JdbcSettings {
    Driver jdbcDriver() throws SQLException;

    /** Has no parameters, since drivers let a URL override their properties. */
    String url(Endpoint endpoint);

    /** All but the user and the password. They must make the driver use the {@link ConnectionSocket}. */
    Properties properties(Endpoint endpoint);
}
