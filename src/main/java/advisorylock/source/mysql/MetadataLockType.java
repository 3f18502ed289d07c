package advisorylock.source.mysql;

/** The types of the server's own locks on tables and other objects, and which of them stand in each other's way. */
enum MetadataLockType {
    INTENTION_EXCLUSIVE,
    SHARED,
    SHARED_HIGH_PRIO,
    SHARED_READ,
    SHARED_WRITE,
    SHARED_WRITE_LOW_PRIO,
    SHARED_UPGRADABLE,
    SHARED_READ_ONLY,
    SHARED_NO_WRITE,
    SHARED_NO_READ_WRITE,
    EXCLUSIVE,
    /** On MariaDB, {@code FLUSH TABLES WITH READ LOCK} or a late stage of a backup. */
    BACKUP,
    /** On MariaDB, the lock that each change takes so that a backup can hold it up. */
    CHANGE_DURING_BACKUP,
    /** One that is not known here. It is never blamed, and nobody is blamed for its wait. */
    UNKNOWN;

    static MetadataLockType parse(String name) {
        for (MetadataLockType type : values()) {
            if (type.name().equals(name)) {
                return type;
            }
        }
        if (name.startsWith("BACKUP_FTWRL") || name.startsWith("BACKUP_WAIT_")) {
            return BACKUP;
        }
        return name.matches("BACKUP_(.*DML|DDL|ALTER_COPY|COMMIT)") ? CHANGE_DURING_BACKUP : UNKNOWN;
    }

    /** Whether a request of this type must wait for another session's granted lock on the same object. */
    boolean conflictsWith(MetadataLockType other) {
        return this != UNKNOWN && other != UNKNOWN && (excludes(other) || other.excludes(this));
    }

    /** Whether it must also wait for a request of the other type that is itself still waiting. */
    boolean queuesBehind(MetadataLockType other) {
        return conflictsWith(other) && this != SHARED_HIGH_PRIO && other.priority() > priority();
    }

    private boolean excludes(MetadataLockType other) {
        return switch (this) {
            case EXCLUSIVE -> true;
            case SHARED_NO_READ_WRITE -> other != SHARED && other != SHARED_HIGH_PRIO;
            case SHARED_NO_WRITE -> other.isWrite() || other == SHARED_UPGRADABLE || other == SHARED_NO_WRITE;
            case SHARED_READ_ONLY -> other.isWrite();
            case SHARED_UPGRADABLE -> other == SHARED_UPGRADABLE;
            case SHARED -> other == INTENTION_EXCLUSIVE;
            case BACKUP -> other == CHANGE_DURING_BACKUP;
            default -> false;
        };
    }

    private boolean isWrite() {
        return this == SHARED_WRITE || this == SHARED_WRITE_LOW_PRIO;
    }

    private int priority() {
        return switch (this) {
            case EXCLUSIVE -> 4;
            case SHARED_NO_READ_WRITE, SHARED_NO_WRITE, SHARED_UPGRADABLE -> 3;
            case SHARED_WRITE, SHARED, BACKUP -> 2;
            case SHARED_READ_ONLY -> 1;
            default -> 0;
        };
    }
}
