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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One object of a configuration. A value that cannot be used is recorded as an error, and reads as absent. */
record ConfigNode(ConfigFile file, String path, ConfigObject values, ConfigObject defaults, int line) {
    private static final ConfigObject EMPTY = ConfigFactory.empty().root();

    /** Takes names with spaces between them. At the top level, any other name is allowed too if a substitution uses it. */
    ConfigNode allowOnly(String keys) {
        List<String> allowed = List.of(keys.split("\\s+"));
        for (String key : values.keySet()) {
            if (!allowed.contains(key) && !(path.isEmpty() && file.usedNames.contains(key))) {
                Optional<String> near = ValueParsers.nearest(key, allowed);
                String hint = near.map(meant -> "did you mean " + meant + "?")
                        .orElseGet(() -> "the settings here are " + String.join(", ", allowed));
                file.diagnostics.error(
                        lineOf(key),
                        near.isEmpty() && file.namesAfterUnquotedPassword.contains(key)
                                ? "an unknown setting follows an unquoted password; put the password in double quotes"
                                : "unknown setting " + path + Text.label(key) + "; " + hint);
            }
        }
        return this;
    }

    /** Leaves out the values, which may be passwords. */
    @Override
    public String toString() {
        return path;
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    /** The same object wherever a substitution shares the value. */
    @Nullable
    Object identityOf(String key) {
        return values.get(key);
    }

    int lineOf(String key) {
        ConfigValue value = values.get(key);
        return value == null || value.origin().lineNumber() < 1
                ? line
                : value.origin().lineNumber();
    }

    void error(String key, String message) {
        file.diagnostics.error(lineOf(key), path + key + ": " + message);
    }

    boolean hasError(String key) {
        return file.diagnostics.hasErrorAbout(path + key);
    }

    void warn(String key, String message) {
        file.diagnostics.warn(lineOf(key), path + key + ": " + message);
    }

    void unreadableFile(String key, String cause) {
        file.diagnostics.unreadableFile(lineOf(key), path + key + ": " + cause);
    }

    /** Tries files that only this cluster needs, and warns if the reader throws {@link BadValue}. */
    <T> void checkFiles(String key, T files, Consumer<T> reader) {
        String cause = file.diagnostics.whyUnreadable(files, reader);
        if (!cause.isEmpty()) {
            unreadableFile(key, cause);
        }
    }

    /** Runs a step that concerns a key, and records its {@link BadValue}. */
    <T> Optional<T> attempt(String key, Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (BadValue e) {
            e.messages().forEach(message -> error(key, message));
            return Optional.empty();
        }
    }

    <T> Optional<T> optional(String key, Function<String, T> parser) {
        ConfigValue value = values.get(key);
        return value == null || isUnset(value) || hasError(key)
                ? Optional.empty()
                : attempt(key, () -> parser.apply(text(value)));
    }

    <T> Optional<T> required(String key, Function<String, T> parser) {
        if (!has(key)) {
            error(key, "this setting is missing; add it");
        }
        return optional(key, parser);
    }

    /** For a setting that has a default in {@code reference.conf}. */
    <T> T orDefault(String key, Function<String, T> parser) {
        return optional(key, parser).orElseGet(() -> parser.apply(text(requireNonNull(defaults.get(key)))));
    }

    Optional<Path> file(String key) {
        return optional(key, this::resolvePath);
    }

    Path resolvePath(String text) {
        return file.resolvePath(text);
    }

    ConfigNode object(String key, String keys) {
        ConfigValue value = values.get(key);
        if (value != null && !(value instanceof ConfigObject) && !isUnset(value)) {
            error(key, "write an object, such as " + key + " { " + keys.split(" ", 2)[0] + " = ... }");
        }
        return new ConfigNode(
                        file,
                        path + key + ".",
                        value instanceof ConfigObject object ? object : EMPTY,
                        defaults.get(key) instanceof ConfigObject object ? object : EMPTY,
                        lineOf(key))
                .allowOnly(keys);
    }

    int sizeOfList(String key) {
        return values.get(key) instanceof ConfigList list ? list.size() : 0;
    }

    /** The objects of a list, whose keys are still to be checked. */
    List<ConfigNode> objects(String key) {
        if (values.get(key) instanceof ConfigList list && list.stream().allMatch(ConfigObject.class::isInstance)) {
            List<ConfigNode> nodes = new ArrayList<>();
            for (ConfigValue entry : list) {
                String entryPath = path + key + "[" + nodes.size() + "].";
                nodes.add(new ConfigNode(
                        file,
                        entryPath,
                        (ConfigObject) entry,
                        EMPTY,
                        entry.origin().lineNumber()));
            }
            return nodes;
        }
        if (has(key)) {
            error(key, "write a list of objects, such as " + key + " = [ { name = ..., ... } ]");
        }
        return List.of();
    }

    <T> List<T> list(String key, Function<String, T> parser) {
        List<T> parsed = new ArrayList<>();
        if (values.get(key) instanceof ConfigList list) {
            list.stream()
                    .filter(entry -> !isUnset(entry))
                    .forEach(entry ->
                            attempt(key, () -> parser.apply(text(entry))).ifPresent(parsed::add));
        } else if (has(key)) {
            error(key, "write a list, such as " + key + " = [ \"...\" ]");
        }
        return List.copyOf(parsed);
    }

    private static boolean isUnset(ConfigValue value) {
        return value.valueType() == ConfigValueType.STRING && text(value).contains(ConfigFile.UNSET);
    }

    /** A number is read as it was typed, since the library would round or clamp a large one. */
    private static String text(ConfigValue value) {
        if (value instanceof ConfigObject || value instanceof ConfigList || value.valueType() == ConfigValueType.NULL) {
            throw new BadValue("write one value, such as a number or text in double quotes");
        }
        return value.atKey("value").getString("value");
    }
}
