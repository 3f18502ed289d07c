package advisorylock.harness;

/** A database login that every launched server has. */
public record Account(String user, String password) {
    /** Owns the database {@code app}. */
    public static final Account APP = new Account("app", "app-secret");

    /** Has exactly the grants that the exporter needs. */
    public static final Account MONITOR = new Account("lock_exporter", "monitor-secret");

    public static Account admin(Engine engine) {
        return new Account(engine.isPostgres() ? "postgres" : "root", "admin-secret");
    }
}
