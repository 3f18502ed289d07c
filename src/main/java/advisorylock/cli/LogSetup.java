package advisorylock.cli;

import advisorylock.daemon.Log;
import advisorylock.lock.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Sends the log to standard error, one line for each record. */
final class LogSetup extends Handler {
    private static final Pattern BARE_VALUE = Pattern.compile("[\\w.:/@%+,-]+");

    /** The logging system forgets the level of a logger that nobody refers to. */
    private static final Logger OWN = Logger.getLogger(Log.NAME);

    private static final Logger POOL = Logger.getLogger("com.zaxxer.hikari");

    enum Format {
        LOGFMT,
        JSON
    }

    enum Threshold {
        DEBUG(Level.FINE),
        INFO(Level.INFO),
        WARN(Level.WARNING),
        ERROR(Level.SEVERE);

        @SuppressWarnings("ImmutableEnumChecker") // a level never changes
        private final Level level;

        Threshold(Level level) {
            this.level = level;
        }
    }

    private final Format format;

    LogSetup(Format format) {
        this.format = format;
    }

    /** The drivers stay silent at every level: they log URLs, statements and what is sent to log in. */
    static void install(Threshold threshold, Format format) {
        LogManager.getLogManager().reset();
        Logger root = Logger.getLogger("");
        root.setLevel(Level.OFF);
        root.addHandler(new LogSetup(format));
        OWN.setLevel(threshold.level);
        POOL.setLevel(threshold == Threshold.DEBUG ? Level.INFO : Level.OFF);
    }

    @Override
    public void publish(LogRecord record) {
        boolean own = Log.NAME.equals(record.getLoggerName());
        Threshold level = Stream.of(Threshold.values())
                .filter(candidate -> own && record.getLevel().equals(candidate.level))
                .findFirst()
                .orElse(Threshold.DEBUG);
        Instant time = record.getInstant().truncatedTo(ChronoUnit.MILLIS);
        List<Object> fields =
                new ArrayList<>(List.of("time", time, "level", Text.lower(level), "msg", record.getMessage()));
        if (own && record.getParameters() != null) {
            fields.addAll(Arrays.asList(record.getParameters()));
        }
        StringJoiner line = format == Format.JSON ? new StringJoiner(",", "{", "}") : new StringJoiner(" ");
        for (int i = 0; i < fields.size(); i += 2) {
            line.add(field(fields.get(i), fields.get(i + 1)));
        }
        Terminal.ERR.println(line);
    }

    private String field(Object name, Object value) {
        String text = String.valueOf(value);
        if (format == Format.JSON) {
            return Text.quoted(name.toString()) + ":"
                    + (value instanceof Number || value instanceof Boolean ? text : Text.quoted(text));
        }
        return name + "=" + (BARE_VALUE.matcher(text).matches() ? text : Text.quoted(text));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
