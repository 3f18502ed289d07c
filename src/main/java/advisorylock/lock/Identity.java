package advisorylock.lock;

/** Who a session is. An empty text is unknown. On MySQL the database is the session's default one. */
public record Identity(String database, String user, String application, String client) {
    public static final Identity UNKNOWN = new Identity("", "", "", "");

    /** Keeps what is known, and takes from a later sighting only a database or user that was hidden. */
    public Identity completedBy(Identity later, boolean perDatabase) {
        boolean learnedUser = user.isEmpty() && !later.user.isEmpty();
        if (learnedUser) {
            return later;
        }
        boolean databaseRenamed = perDatabase && !later.database.isEmpty() && !later.database.equals(database);
        return databaseRenamed ? new Identity(later.database, user, application, client) : this;
    }
}
