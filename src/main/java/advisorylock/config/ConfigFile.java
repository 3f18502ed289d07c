package advisorylock.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigResolver;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A configuration's text, parsed without fetching anything, and the errors found in it so far. */
final class ConfigFile {
    /** Stands in for a variable that is not set, which has been reported. No real variable can contain a NUL. */
    static final String UNSET = "\0unset";

    private static final int MAX_ERRORS = 100;
    private static final int MAX_UNSET_VARIABLES = 20;

    /** Each reference to another setting can double the size of the document. */
    private static final int MAX_REFERENCES = 8;

    /** Twice what a token was measured to take, which leaves half the heap to the running daemon. */
    private static final int HEAP_PER_TOKEN = 400;

    private static final Pattern TOKEN = Pattern.compile("(?:#|//)[^\\n\"]*+|[\\w-]++|\\h++|[\\s\\S]");
    private static final Pattern REFERENCE =
            Pattern.compile("\\$\\{\\??[\\s\"]*+(?:sampling|unnamed|detail|known-locks|clusters|locks|web)[\\s\".}]");
    private static final Pattern SUBSTITUTION = Pattern.compile("\\$\\{([^}]++)}");

    private final String name;
    private final Path directory;
    private final String text;
    private List<String> lines = List.of();
    private final List<Mistake> mistakes = new ArrayList<>();

    private final List<String> warnings = new ArrayList<>();
    private final List<String> unreadableFiles = new ArrayList<>();

    /** Why each file or set of files cannot be used, or "". Thousands of clusters may name the same ones. */
    final Map<Object, String> checkedFiles = new HashMap<>();

    private record Mistake(int line, String message) {}

    ConfigFile(String name, Path directory, String text) {
        this.name = name;
        this.directory = directory;
        this.text = text;
    }

    /** The library's own messages quote the text around a mistake, which may be a password, so none is passed on. */
    ConfigNode parse(Map<String, String> environment, String... topLevelKeys) throws InvalidConfiguration {
        refuseIfTooLargeForHeap();
        lines = List.of(text.split("\n", -1));
        try {
            Config parsed = ConfigFactory.parseString(
                    text,
                    ConfigParseOptions.defaults().setSyntax(ConfigSyntax.CONF).setIncluder(new NoIncludes()));
            ConfigObject defaults = ConfigFactory.parseResources(ConfigFile.class, "/reference.conf")
                    .root();
            new ConfigNode(this, "", parsed.root(), defaults, 1).allowOnly(topLevelKeys);
            for (String key : parsed.root().keySet()) {
                parsed = List.of(topLevelKeys).contains(key) || mistakes.size() > MAX_ERRORS
                        ? parsed
                        : parsed.root().withoutKey(key).toConfig();
            }
            if (mistakes.size() > MAX_ERRORS) {
                throw failure();
            }
            if (REFERENCE.matcher(text).results().count() > MAX_REFERENCES) {
                throw fatal(
                        0,
                        "more than " + MAX_REFERENCES + " substitutions refer to other settings; write the values out");
            }
            return new ConfigNode(this, "", resolve(parsed, new HashMap<>(environment)), defaults, 1);
        } catch (ConfigException e) {
            throw fatal(
                    lineOf(e),
                    "this is not valid HOCON or JSON. Put text that contains any of : , * @ ? & $ \\ in double quotes, write \\ as \\\\, and check that quotes and brackets are closed");
        } catch (BadValue e) {
            throw fatal(
                    IntStream.range(0, lines.size())
                                    .filter(i -> lines.get(i).matches("(?s)[^#\"]*\\binclude\\b.*"))
                                    .findFirst()
                                    .orElse(-1)
                            + 1,
                    String.valueOf(e.getMessage()));
        } catch (StackOverflowError e) {
            throw fatal(0, "brackets or substitutions are nested too deeply");
        }
    }

    /** The parser's memory goes by tokens, and running out of it in a reload would end the daemon. */
    private void refuseIfTooLargeForHeap() throws InvalidConfiguration {
        long tokens = TOKEN.matcher(text).results().count();
        if (tokens * HEAP_PER_TOKEN > Runtime.getRuntime().maxMemory()) {
            throw fatal(
                    0,
                    "the file has too many values and lines for the exporter's memory; shorten it, or raise the memory limit");
        }
    }

    /** Records each variable that is not set, and goes on with a stand-in, so that the other errors are found too. */
    private ConfigObject resolve(Config parsed, Map<String, String> variables) throws InvalidConfiguration {
        while (true) {
            try {
                return parsed.resolve(ConfigResolveOptions.noSystem().appendResolver(new Environment(variables)))
                        .root();
            } catch (ConfigException.UnresolvedSubstitution e) {
                Matcher substitution = SUBSTITUTION.matcher(String.valueOf(e.getMessage()));
                String variable = substitution.find() ? substitution.group(1) : "";
                // What does not look like a variable's name may be part of an unquoted password.
                error(
                        lineOf(e),
                        (variable.matches("[A-Z_][A-Z\\d_]*")
                                        ? "the environment variable " + variable
                                        : "the variable in ${...}")
                                + " is not set; set it, or write the value itself");
                if (variables.put(variable, UNSET) != null || mistakes.size() > MAX_UNSET_VARIABLES) {
                    throw failure();
                }
            }
        }
    }

    private static int lineOf(ConfigException e) {
        return e.origin() == null ? 0 : e.origin().lineNumber();
    }

    /** Relative to the configuration file, as in Prometheus. */
    Path resolve(String path) {
        try {
            return directory.resolve(path);
        } catch (InvalidPathException e) {
            throw new BadValue("this is not a valid path");
        }
    }

    boolean mentions(String variable) {
        return text.contains(variable + "}");
    }

    String line(int number) {
        return number >= 1 && number <= lines.size() ? lines.get(number - 1) : "";
    }

    void error(int line, String message) {
        mistakes.add(new Mistake(line, message));
    }

    void warn(int line, String message) {
        warnings.add(name + ":" + line + ": " + message);
    }

    void unreadableFile(int line, String message) {
        warn(line, message);
        unreadableFiles.add(warnings.get(warnings.size() - 1));
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    List<String> unreadableFiles() {
        return List.copyOf(unreadableFiles);
    }

    InvalidConfiguration fatal(int line, String message) {
        error(line, message);
        return failure();
    }

    void throwIfInvalid() throws InvalidConfiguration {
        if (!mistakes.isEmpty()) {
            throw failure();
        }
    }

    private InvalidConfiguration failure() {
        List<String> errors = mistakes.stream()
                .sorted(Comparator.comparingInt(Mistake::line))
                .limit(MAX_ERRORS)
                .map(mistake -> name + (mistake.line > 0 ? ":" + mistake.line : "") + ": " + mistake.message)
                .collect(Collectors.toCollection(ArrayList::new));
        if (mistakes.size() > MAX_ERRORS) {
            errors.add(name + ": and " + (mistakes.size() - MAX_ERRORS) + " more errors");
        }
        return new InvalidConfiguration(errors);
    }

    private record Environment(Map<String, String> variables) implements ConfigResolver {
        @Override
        public @Nullable ConfigValue lookup(String path) {
            String value = variables.get(path);
            return value == null ? null : ConfigValueFactory.fromAnyRef(value);
        }

        @Override
        public ConfigResolver withFallback(ConfigResolver fallback) {
            return this;
        }
    }
}
