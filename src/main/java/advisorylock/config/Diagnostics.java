package advisorylock.config;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The errors and warnings found so far in one configuration. */
final class Diagnostics {
    private static final int MAX_ERRORS = 100;

    /** Line 0 is the file as a whole. */
    private record Note(int line, String message) {}

    private final String fileName;
    private final List<Note> errors = new ArrayList<>();
    private final List<Note> warnings = new ArrayList<>();
    private final List<Note> unreadableFiles = new ArrayList<>();
    private int errorCount;
    private boolean hasPositions = true;

    /** Empty for files that are fine. Thousands of clusters may name the same ones. */
    private final Map<Object, String> causeByFiles = new HashMap<>();

    Diagnostics(String fileName) {
        this.fileName = fileName;
    }

    /** For settings from the environment: the user wrote no file, so lines and paths in it would only confuse. */
    void leaveOutPositions() {
        hasPositions = false;
    }

    void error(int line, String message) {
        if (++errorCount <= MAX_ERRORS) {
            errors.add(new Note(line, message));
        }
    }

    void warn(int line, String message) {
        warnings.add(new Note(line, message));
    }

    /** A file that only one cluster needs is no error: the other clusters are still watched. */
    void unreadableFile(int line, String message) {
        warn(line, message);
        unreadableFiles.add(new Note(line, message));
    }

    /** The message of the {@link BadValue} that reading these files throws, or "". */
    <T> String whyUnreadable(T files, Consumer<T> reader) {
        return causeByFiles.computeIfAbsent(files, unread -> {
            try {
                reader.accept(files);
                return "";
            } catch (BadValue e) {
                return String.valueOf(e.getMessage());
            }
        });
    }

    boolean hasErrors() {
        return errorCount > 0;
    }

    boolean hasErrorAbout(String setting) {
        return errors.stream().anyMatch(error -> error.message.startsWith(setting + ": "));
    }

    List<String> warnings() {
        return format(warnings);
    }

    List<String> unreadableFiles() {
        return format(unreadableFiles);
    }

    InvalidConfiguration failure() {
        List<String> lines = new ArrayList<>(format(errors));
        if (errorCount > MAX_ERRORS) {
            lines.add(fileName + ": and " + (errorCount - MAX_ERRORS) + " more errors");
        }
        return new InvalidConfiguration(lines);
    }

    /** For an error that makes the others meaningless. */
    InvalidConfiguration only(int line, String message) {
        return new InvalidConfiguration(format(List.of(new Note(line, message))));
    }

    private List<String> format(List<Note> notes) {
        return notes.stream()
                .sorted(Comparator.comparingInt(Note::line))
                .map(note -> hasPositions
                        ? fileName + (note.line > 0 ? ":" + note.line : "") + ": " + note.message
                        : fileName + ": " + note.message.replaceFirst("^clusters\\[0]\\.(url(-file)?: )?", ""))
                .distinct()
                .toList();
    }
}
