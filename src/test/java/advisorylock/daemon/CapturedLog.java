package advisorylock.daemon;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;

/** Collects the daemon's log lines, each as its message and its list of fields, instead of printing them. */
final class CapturedLog implements AutoCloseable {
    private final Logger logger = Logger.getLogger(Log.NAME);
    private final List<String> lines = new CopyOnWriteArrayList<>();

    CapturedLog() {
        logger.setFilter(record -> !lines.add(record.getMessage() + Arrays.toString(record.getParameters())));
    }

    /** The lines that contain all these pieces. */
    List<String> lines(String... pieces) {
        return lines.stream()
                .filter(line -> Arrays.stream(pieces).allMatch(line::contains))
                .toList();
    }

    @Override
    public void close() {
        logger.setFilter(null);
    }
}
