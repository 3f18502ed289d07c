package advisorylock.daemon;

import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Structured log lines: a fixed message, then names and values in turn, which travel as the record's parameters. */
public final class Log {
    public static final String NAME = "advisorylock";

    private static final Logger LOGGER = Logger.getLogger(NAME);

    private Log() {}

    static void debug(String message, Object... fields) {
        LOGGER.log(Level.FINE, message, fields);
    }

    static void info(String message, Object... fields) {
        LOGGER.log(Level.INFO, message, fields);
    }

    static void warn(String message, Object... fields) {
        LOGGER.log(Level.WARNING, message, fields);
    }

    static void error(String message, Object... fields) {
        LOGGER.log(Level.SEVERE, message, fields);
    }

    /** For a fault in the exporter itself. An exception's message could quote anything, so it is left out. */
    public static void bug(Throwable fault) {
        error(
                "internal error; please report it",
                "type",
                fault.getClass().getName(),
                "at",
                Stream.of(fault.getStackTrace()).limit(4).toList());
    }
}
