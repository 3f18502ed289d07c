package advisorylock.config;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Text;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One object of a configuration. A value that cannot be used is recorded as an error, and reads as absent. */
final class ConfigNode {
    private static final ConfigObject EMPTY = ConfigFactory.empty().root();
    private static final Pattern QUOTED_SUBSTITUTION = Pattern.compile("\\$\\{\\??[A-Za-z_][\\w.]*+}");

    /** A longer line was not typed, and searching it for each of its values would take quadratic time. */
    private static final int LONGEST_EXAMINED_LINE = 10_000;

    private final ConfigFile document;
    private final String path;
    private final ConfigObject values;
    private final ConfigObject defaults;
    private final int line;

    ConfigNode(ConfigFile document, String path, ConfigObject values, ConfigObject defaults, int line) {
        this.document = document;
        this.path = path;
        this.values = values;
        this.defaults = defaults;
        this.line = line;
    }

    ConfigNode allowOnly(String... keys) {
        List<String> allowed = List.of(keys);
        for (String key : values.keySet()) {
            if (!allowed.contains(key)) {
                Optional<String> near = ValueParsers.nearest(key, allowed);
                String hint = near.map(meant -> "did you mean " + meant + "?")
                        .orElseGet(() -> "the settings here are " + String.join(", ", allowed));
                document.error(
                        lineOf(key),
                        mayBePartOfPassword(key) && near.isEmpty()
                                ? "an unknown setting follows an unquoted password; put the password in double quotes"
                                : "unknown setting " + path + Text.label(key) + "; " + hint);
            }
        }
        return this;
    }

    private boolean mayBePartOfPassword(String key) {
        String source = document.line(lineOf(key));
        return has("password")
                && source.length() < LONGEST_EXAMINED_LINE
                && Pattern.compile("password\\s*[=:]\\s*(?!\")\\S*,\\s*" + Pattern.quote(key))
                        .matcher(source)
                        .find();
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    int line() {
        return line;
    }

    void error(String key, String message) {
        document.error(lineOf(key), path + key + ": " + message);
    }

    /** For what is wrong with the object as a whole. */
    void error(String message) {
        document.error(line, path.substring(0, path.length() - 1) + ": " + message);
    }

    void warn(String key, String message) {
        document.warn(lineOf(key), path + key + ": " + message);
    }

    /** A file that only one cluster needs may be unusable: the other clusters are still watched. */
    void unreadableFile(String key, String cause) {
        document.unreadableFile(lineOf(key), path + key + ": " + cause);
    }

    /** Reads a cluster's files once, to warn if that throws {@link BadValue}. */
    <T> void checkFiles(String key, T files, Function<T, ?> reader) {
        String cause = document.checkedFiles.computeIfAbsent(files, unchecked -> {
            try {
                requireNonNull(reader.apply(files));
                return "";
            } catch (BadValue e) {
                return String.valueOf(e.getMessage());
            }
        });
        if (!cause.isEmpty()) {
            unreadableFile(key, cause);
        }
    }

    /** Runs a check that concerns a key, and records its {@link BadValue}. */
    <T> Optional<T> attempt(String key, Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (BadValue e) {
            error(key, String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    <T> Optional<T> optional(String key, Function<String, T> parser) {
        boolean usable = has(key)
                && !(requireNonNull(values.get(key)).unwrapped() instanceof String text
                        && text.contains(ConfigFile.UNSET));
        return usable ? attempt(key, () -> parser.apply(text(key))) : Optional.empty();
    }

    <T> Optional<T> required(String key, Function<String, T> parser) {
        if (!has(key)) {
            error(key, "this setting is missing; add it");
        }
        return optional(key, parser);
    }

    /** For a setting that has a default in {@code reference.conf}. */
    <T> T orDefault(String key, Function<String, T> parser) {
        return optional(key, parser)
                .orElseGet(() -> parser.apply(defaults.toConfig().getString(key)));
    }

    /** The name of a cluster or a lock, which becomes a label's value. */
    Optional<String> name() {
        return required("name", ValueParsers::label);
    }

    /** The objects of a list are read by {@link #list}; this reads a list of plain values. */
    <T> List<T> values(String key, Function<String, T> parser) {
        List<T> parsed = new ArrayList<>();
        if (values.get(key) instanceof ConfigList list) {
            for (ConfigValue entry : list) {
                new ConfigNode(document, path, entry.atKey(key).root(), EMPTY, lineOf(key))
                        .optional(key, parser)
                        .ifPresent(parsed::add);
            }
        } else if (has(key)) {
            error(key, "write a list, such as " + key + " = [ \"...\" ]");
        }
        return List.copyOf(parsed);
    }

    Optional<Path> file(String key) {
        return optional(key, this::resolve);
    }

    Path resolve(String file) {
        if (file.isBlank()) {
            throw new BadValue("write the path of a file, or remove the setting");
        }
        return document.resolve(file.strip());
    }

    ConfigNode section(String key, String... keys) {
        ConfigValue value = values.get(key);
        if (value != null && !(value instanceof ConfigObject)) {
            error(key, "write an object, such as " + key + " { " + keys[0] + " = ... }");
        }
        return new ConfigNode(
                        document,
                        path + key + ".",
                        value instanceof ConfigObject object ? object : EMPTY,
                        defaults.get(key) instanceof ConfigObject object ? object : EMPTY,
                        lineOf(key))
                .allowOnly(keys);
    }

    /** The objects of a list, whose keys are still to be checked. */
    List<ConfigNode> list(String key) {
        List<ConfigNode> sections = new ArrayList<>();
        if (values.get(key) instanceof ConfigList list && list.stream().allMatch(ConfigObject.class::isInstance)) {
            for (ConfigValue entry : list) {
                sections.add(new ConfigNode(
                        document,
                        path + key + "[" + sections.size() + "].",
                        (ConfigObject) entry,
                        EMPTY,
                        entry.origin().lineNumber()));
            }
        } else if (has(key)) {
            error(key, "write a list of objects, such as " + key + " = [ { name = ..., ... } ]");
        }
        return sections;
    }

    /** A number is read as it was typed, since the library would round or clamp a large one. */
    private String text(String key) {
        ConfigValue value = requireNonNull(values.get(key));
        if (value instanceof ConfigObject || value instanceof ConfigList || value.valueType() == ConfigValueType.NULL) {
            throw new BadValue("write one value, such as a number or text in double quotes");
        }
        String text = value.atKey("value").getString("value");
        String source = document.line(value.origin().lineNumber());
        if (text.startsWith("“")
                || text.startsWith("‘")
                || (text.length() > 1
                        && text.startsWith("'")
                        && source.contains(text)
                        && !source.contains('"' + text))) {
            throw new BadValue("only straight double quotes (\") enclose text");
        }
        Matcher substitution = QUOTED_SUBSTITUTION.matcher(text);
        if (substitution.find() && source.contains(substitution.group())) {
            throw new BadValue(
                    "${...} is not replaced inside quotes; write it outside them, as in \"prefix\"${NAME} (a password that has it goes in password-file)");
        }
        if (source.length() < LONGEST_EXAMINED_LINE && isCutByComment(key, text, source)) {
            throw new BadValue(
                    "an unquoted value ends at # or //; put it in double quotes, or put a space before the comment");
        }
        return text;
    }

    private static boolean isCutByComment(String key, String text, String source) {
        boolean freeText = Set.of("password", "user", "key", "database", "application", "name")
                .contains(key);
        return freeText
                && (source.contains(text + "#") || source.contains(text + "//"))
                && Pattern.compile(key + "\"?\\s*[=:]\\s*" + Pattern.quote(text) + "(?:#|//)\\S")
                        .matcher(source)
                        .find();
    }

    private int lineOf(String key) {
        ConfigValue value = values.get(key);
        return value == null || value.origin().lineNumber() < 1
                ? line
                : value.origin().lineNumber();
    }
}
