package advisorylock.lock;

/** What sessions contend for: a key within a database, which is empty where keys are server-wide. */
public record DatabaseKey(String database, Key key) {

    public static DatabaseKey of(Session session, Key key) {
        return new DatabaseKey(key.isPerDatabase() ? session.identity().database() : "", key);
    }
}
