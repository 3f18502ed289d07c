package advisorylock.daemon;

import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Structured log lines: a fixed message and its fields, which travel as the record's parameters, name and value in turn. */
public record Log(List<Object> fields) {
    public static final String NAME = "advisorylock";
    static final Log LOG = new Log(List.of());

    private static final Logger LOGGER = Logger.getLogger(NAME);
    private static final int MOST_CAUSES = 4;
    private static final int MOST_FRAMES = 15;

    Log with(String name, Object value) {
        return with(new Log(List.of(name, value)));
    }

    Log with(Log more) {
        return new Log(Stream.concat(fields.stream(), more.fields.stream()).toList());
    }

    static boolean showsDebug() {
        return LOGGER.isLoggable(Level.FINE);
    }

    void debug(String message) {
        LOGGER.log(Level.FINE, message, fields.toArray());
    }

    void info(String message) {
        LOGGER.log(Level.INFO, message, fields.toArray());
    }

    void warn(String message) {
        LOGGER.log(Level.WARNING, message, fields.toArray());
    }

    void error(String message) {
        LOGGER.log(Level.SEVERE, message, fields.toArray());
    }

    /** For a fault in the exporter itself. An exception's message could quote anything, so it is left out. */
    public static void bug(Throwable fault) {
        String trace = Stream.iterate(fault, Objects::nonNull, Throwable::getCause)
                .limit(MOST_CAUSES)
                .map(cause -> cause.getClass().getName() + " "
                        + Stream.of(cause.getStackTrace()).limit(MOST_FRAMES).toList())
                .collect(Collectors.joining(" caused by "));
        LOG.with("type", fault.getClass().getName()).with("at", trace).error("internal error; please report it");
    }
}
