package advisorylock.source.postgres;

import advisorylock.source.LockReader;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** What {@code check} points out about a server that can be sampled. */
final class CheckRemarks {

    /** A logical subscriber is connected to a database, and a backup or WAL archiver replays nothing. */
    private static final String SQL = """
            SELECT count(*) FILTER (WHERE NOT pg_is_in_recovery()), current_setting('track_activities')::bool
            FROM pg_stat_replication r JOIN pg_stat_get_activity(NULL) a USING (pid)
            WHERE r.replay_lsn IS NOT NULL AND a.datid IS NULL""";

    private CheckRemarks() {}

    static List<String> read(Queries queries, int membersConfigured) throws SQLException {
        List<String> remarks = new ArrayList<>();
        queries.forEachRow(SQL, row -> {
            int replicas = row.getInt(1);
            if (replicas >= membersConfigured) {
                remarks.add(LockReader.unlistedReplicas(replicas, membersConfigured));
            }
            if (!row.getBoolean(2)) {
                remarks.add("track_activities is off, so ages start at first sight and pollers are not seen."
                        + " Turn it on, as it is by default.");
            }
        });
        return remarks;
    }
}
