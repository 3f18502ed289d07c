package advisorylock.source.mysql;

import advisorylock.lock.Engine;
import advisorylock.lock.SqlText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Collects rows of the statement tables, and turns their timers into ages. */
final class StatementRows {
    private record Row(long thread, long event, long endEvent, long startTimer, long endTimer, String digest) {}

    private final Engine engine;
    private final long ownThread;
    private final List<Row> rows = new ArrayList<>();

    /** The timer of the exporter's own running statement, which stands for "now". */
    private OptionalLong now = OptionalLong.empty();

    StatementRows(Engine engine, long ownThread) {
        this.engine = engine;
        this.ownThread = ownThread;
    }

    void add(ResultSet result) throws SQLException {
        String start = result.getString(4);
        String end = result.getString(5);
        // An instrument that is not timed leaves its timers NULL.
        if (start == null || end == null) {
            return;
        }
        Row row = new Row(
                result.getLong(1),
                result.getLong(2),
                result.getLong(3),
                EventTimer.parse(start),
                EventTimer.parse(end),
                PerformanceSchema.text(result, 6));
        if (row.thread != ownThread) {
            rows.add(row);
        } else if (row.endEvent == 0) {
            now = OptionalLong.of(row.endTimer);
        }
    }

    boolean areTimed() {
        return now.isPresent();
    }

    /** Empty unless the statements are timed. */
    Map<Long, List<RecentStatements.Statement>> byThread() {
        Map<Long, List<RecentStatements.Statement>> byThread = new HashMap<>();
        for (Row row : areTimed() ? rows : List.<Row>of()) {
            OptionalLong startedAgo = EventTimer.nanosBetween(row.startTimer, now.getAsLong());
            OptionalLong endedAgo = EventTimer.nanosBetween(row.endTimer, now.getAsLong());
            var statement = new RecentStatements.Statement(
                    row.event, row.endEvent, startedAgo, endedAgo, new SqlText(row.digest, engine));
            byThread.computeIfAbsent(row.thread, thread -> new ArrayList<>(1)).add(statement);
        }
        return byThread;
    }
}
