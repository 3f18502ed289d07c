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
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A configuration's text, parsed without fetching anything. The library's own messages quote the text around a mistake,
 * which may be a password, so none of them is passed on.
 */
final class ConfigFile {
    /** Stands in for a variable that is reported as not set, so that other errors are found too. No real one has a NUL. */
    static final String UNSET = "\0unset";

    private static final Pattern YAML = Pattern.compile("(?m)^\\h*+(?:---|- \\w|[\\w-]++:\\h*+\\R\\h++[\\w-]++: )");

    final Diagnostics diagnostics;

    /** The variables and top-level settings that substitutions use. */
    final Set<String> usedNames = new HashSet<>();

    final Set<String> namesAfterUnquotedPassword = new HashSet<>();

    private final Path directory;
    private final long heapBytes;
    private final ConfigObject root;

    private int includeLine;

    /** Relative paths start at the directory. A text that might not fit in {@code heapBytes} is refused. */
    ConfigFile(String name, Path directory, String text, Map<String, String> environment, long heapBytes)
            throws InvalidConfiguration {
        this.diagnostics = new Diagnostics(name);
        this.directory = directory;
        this.heapBytes = heapBytes;
        try {
            Map<String, String> variables = new HashMap<>(environment);
            root = resolve(parse(examine(text, variables)), variables);
        } catch (BadValue e) {
            throw diagnostics.only(0, String.valueOf(e.getMessage()));
        } catch (StackOverflowError e) {
            throw diagnostics.only(0, "substitutions are nested too deeply");
        }
    }

    /** Gives the text to parse, and fills in missing variables. The outline is gone before the library needs the memory. */
    private String examine(String text, Map<String, String> environment) {
        HoconOutline outline = new HoconOutline(text, heapBytes);
        Limit.EXPANDED_TOKENS.check(ExpandedSize.of(outline.root, environment), heapBytes);
        HoconPitfalls found = new HoconPitfalls(outline.root, environment, diagnostics);
        usedNames.addAll(found.usedNames);
        namesAfterUnquotedPassword.addAll(found.namesAfterUnquotedPassword);
        found.missingVariables.forEach(variable -> environment.put(variable, UNSET));
        includeLine = outline.includeLine;
        return outline.joiner.text();
    }

    private Config parse(String text) throws InvalidConfiguration {
        try {
            return ConfigFactory.parseString(
                    text,
                    ConfigParseOptions.defaults().setSyntax(ConfigSyntax.CONF).setIncluder(new NoIncludes()));
        } catch (BadValue e) {
            throw diagnostics.only(includeLine, String.valueOf(e.getMessage()));
        } catch (ConfigException e) {
            throw diagnostics.only(
                    lineOf(e),
                    YAML.matcher(text).find()
                            ? "this looks like YAML, but the file must be HOCON or JSON; write lists in [ ] and objects in { }, or convert it with yq -o=json"
                            : "this is not valid HOCON or JSON. Put text that contains any of : , * @ ? & $ \\ in double quotes, write \\ as \\\\, put a comma or a new line between settings, and check that quotes and brackets are closed");
        }
    }

    private ConfigObject resolve(Config parsed, Map<String, String> variables) throws InvalidConfiguration {
        try {
            return parsed.resolve(ConfigResolveOptions.noSystem().appendResolver(new Environment(variables)))
                    .root();
        } catch (ConfigException e) {
            if (!diagnostics.hasErrors()) {
                diagnostics.error(
                        lineOf(e),
                        "this ${...} refers to nothing or to itself, or joins values of different kinds, such as text and an object");
            }
            throw diagnostics.failure();
        }
    }

    private static int lineOf(ConfigException e) {
        return e.origin() == null ? 0 : e.origin().lineNumber();
    }

    ConfigNode root() {
        ConfigObject defaults = ConfigFactory.parseResources(ConfigFile.class, "/reference.conf")
                .root();
        return new ConfigNode(this, "", root, defaults, 1);
    }

    /** Stops the reading at once, since more of it could take long. */
    void enforce(Limit limit, long count) throws InvalidConfiguration {
        try {
            limit.check(count, heapBytes);
        } catch (BadValue e) {
            diagnostics.error(0, String.valueOf(e.getMessage()));
            throw diagnostics.failure();
        }
    }

    /** Relative to the configuration file, as in Prometheus. */
    Path resolvePath(String text) {
        if (text.isBlank()) {
            throw new BadValue("write the path of a file, or remove the setting");
        }
        if (ConnectionString.looksLikeOne(text)) {
            throw new BadValue("write the path of a file, not a URL");
        }
        try {
            return directory.resolve(text.strip());
        } catch (InvalidPathException e) {
            throw new BadValue("this is not a valid path; if it has characters outside ASCII, set LC_ALL=C.UTF-8");
        }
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
