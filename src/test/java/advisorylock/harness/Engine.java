package advisorylock.harness;

import java.util.Locale;

/** A kind of database server. */
public enum Engine {
    POSTGRESQL,
    MYSQL,
    MARIADB;

    public boolean isPostgres() {
        return this == POSTGRESQL;
    }

    /** The name in URLs and in the exporter's output. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
