package advisorylock.rule;

import static advisorylock.rule.NameHashes.crc32;
import static advisorylock.rule.NameHashes.digest;

import advisorylock.lock.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Recognises the keys that tools compute from a database's or a table's name. */
final class ToolKeys {
    private static final long FLYWAY_BASE = 77431708279161L;
    private static final long RAILS_SALT = 2053462845L;
    private static final long SQLX_SALT = 1026731422L;
    private static final long GOLANG_MIGRATE_SALT = 1486364155L;
    private static final int PG_REPACK_CLASS = 16185446;
    private static final String TIMESCALEDB_SPACE = "29749";
    private static final Set<Integer> LIQUIBASE_TABLES =
            Set.of("databasechangeloglock".hashCode(), "DATABASECHANGELOGLOCK".hashCode());
    private static final Set<Integer> PG_PARTMAN_PROCEDURES =
            Set.of(HashText.hash("pg_partman partition_data_proc"), HashText.hash("pg_partman undo_partition_proc"));

    private static final List<String> PG_BOSS_SUFFIXES = List.of(
            "",
            "create-queue",
            "delete-queue",
            "queue-stats",
            "queue-stats-insert",
            "bamClaim",
            "job_commonfailJobsByTimeout",
            "job_commonfailJobsByHeartbeat",
            "job_commondeletion",
            "job_commoncleanupDependencies");

    /** A computed key below this could as well be a row id, so it names nothing. */
    private static final long SMALLEST_DISTINCTIVE = 1 << 24;

    private final Map<Long, String> computed = new HashMap<>();

    ToolKeys(String database) {
        String pgBoss = database + ".pgboss.pgboss";
        computed.put(RAILS_SALT * crc32(database), "rails_migrate");
        computed.put(SQLX_SALT * crc32(database), "sqlx_migrate");
        computed.put(
                (GOLANG_MIGRATE_SALT * crc32("public\0schema_migrations\0" + database)) & 0xFFFFFFFFL,
                "golang_migrate");
        computed.put((GOLANG_MIGRATE_SALT * crc32(database)) & 0xFFFFFFFFL, "grafana_migrate");
        computed.put(digest("MD5", pgBoss).getLong(), "pg_boss");
        for (String suffix : PG_BOSS_SUFFIXES) {
            computed.put(digest("SHA-224", pgBoss + suffix).getLong(), "pg_boss");
        }
    }

    @Nullable
    String nameOf(Key key) {
        return switch (key.form()) {
            case NUMBER -> nameOfNumber(key.number());
            case PAIR -> nameOfPair(key.first());
            case EXTENSION -> key.name().equals(TIMESCALEDB_SPACE) ? "timescaledb_job" : null;
            case FOLDED_NAME, CUT_NAME -> nameOfText(key.name());
            case SERVICE -> null;
        };
    }

    private @Nullable String nameOfNumber(long number) {
        if (number > -SMALLEST_DISTINCTIVE && number < SMALLEST_DISTINCTIVE) {
            return null;
        }
        // Flyway adds a Java hash code, of the quoted name of its table.
        if (number >= FLYWAY_BASE + Integer.MIN_VALUE && number <= FLYWAY_BASE + Integer.MAX_VALUE) {
            return "flyway";
        }

        return computed.get(number);
    }

    private static @Nullable String nameOfPair(int first) {
        if (first == PG_REPACK_CLASS) {
            return "pg_repack";
        }
        if (LIQUIBASE_TABLES.contains(first)) {
            return "liquibase";
        }
        return PG_PARTMAN_PROCEDURES.contains(first) ? "pg_partman_data" : null;
    }

    /** A MySQL session need not have a default database, so these are known by being multiples of the salt. */
    private static @Nullable String nameOfText(String name) {
        if (isSaltedChecksum(name, 10, RAILS_SALT)) {
            return "rails_migrate";
        }
        return isSaltedChecksum(name, 16, SQLX_SALT) ? "sqlx_migrate" : null;
    }

    private static boolean isSaltedChecksum(String name, int radix, long salt) {
        if (name.length() > (radix == 10 ? 19 : 16)) {
            return false;
        }
        for (int i = 0; i < name.length(); i++) {
            if (Character.digit(name.charAt(i), radix) < 0) {
                return false;
            }
        }
        long number = name.isEmpty() ? 0 : Long.parseUnsignedLong(name, radix);
        return number % salt == 0 && number / salt > 0xFFFF && number / salt <= 0xFFFFFFFFL;
    }
}
