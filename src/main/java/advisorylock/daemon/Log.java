package advisorylock.daemon;

import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Structured log lines: a fixed message, then names and values in turn, which travel as the record's parameters. */
public final class Log {
    public static final String NAME = "advisorylock";

    private static final Logger LOGGER = Logger.getLogger(NAME);

    private static final int MOST_CAUSES = 4;
    private static final int MOST_FRAMES = 15;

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
                Stream.iterate(fault, Objects::nonNull, Throwable::getCause)
                        .limit(MOST_CAUSES)
                        .map(cause -> cause.getClass().getName() + " "
                                + Stream.of(cause.getStackTrace())
                                        .limit(MOST_FRAMES)
                                        .toList())
                        .collect(Collectors.joining(" caused by ")));
    }
}
