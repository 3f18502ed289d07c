package advisorylock.lock;

/** What sessions contend for: a key within a database, which is empty where keys are server-wide. */
public record Resource(String database, Key key) {

    public static Resource of(Session session, Key key) {
        return new Resource(key.isPerDatabase() ? session.identity().database() : "", key);
    }
}
