package advisorylock.report;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What to do about a hold. The API and {@code locks} both show this.
 *
 * @param statement SQL for the operator; null where no session can safely be ended
 */
public record Advice(String summary, @Nullable String statement) {
    /** Empty while nothing is wrong. Only a terminal may be shown the name of a prepared transaction. */
    public static Optional<Advice> on(Report.Row row, boolean forTerminal) {
        return row.member()
                .server()
                .flatMap(server -> new Advisor(row.hold(), new AdminSql(server), forTerminal).advise(row.duplicated()))
                .map(advice -> AdminSql.onlyPrintsKill(advice.statement)
                        ? new Advice(
                                advice.summary + " This statement only prints the command, so run what it prints.",
                                advice.statement)
                        : advice);
    }
}
