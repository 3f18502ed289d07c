package advisorylock.cli;

import advisorylock.config.Address;
import advisorylock.config.BadValue;
import advisorylock.config.InvalidConfiguration;
import advisorylock.config.Secret;
import advisorylock.config.Settings;
import advisorylock.config.ValueParsers;
import advisorylock.web.ExporterClient;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which daemon a command asks. */
final class ExporterChoice {

    private static final Settings.Web NO_TLS_OR_TOKEN = new Settings.Web(new Address("", 0), null, null);

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "Asks the exporter at this URL, such as http://locks:10187. It needs no configuration.")
    private @Nullable String url;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "A file with the exporter's bearer token. The default is web.bearer-token-file.")
    private @Nullable Path tokenFile;

    boolean hasUrl() {
        return url != null;
    }

    /** Null where {@code --url} stands in for it. */
    @Nullable
    Settings loadSettings(Main program) throws InvalidConfiguration {
        return url == null || program.hasConfigFile() ? program.loadSettings() : null;
    }

    RunningExporter exporter(@Nullable Settings settings) throws InvalidConfiguration {
        Settings.Web web = settings == null ? NO_TLS_OR_TOKEN : settings.web();
        ExporterClient client = new ExporterClient(
                tokenFile == null ? web : new Settings.Web(web.listenAddress(), web.tls(), new Secret("", tokenFile)));
        return url != null
                ? new RunningExporter(client, parse(url), null)
                : new RunningExporter(client, client.localUrl(), settings == null ? null : settings.clusters());
    }

    /** The text is not repeated, since it may be a database's URL with its password. */
    private static URI parse(String text) throws InvalidConfiguration {
        try {
            return ValueParsers.httpUrl(text);
        } catch (BadValue e) {
            throw new InvalidConfiguration(
                    "--url takes the URL of an exporter, such as http://locks:10187, with no user or query.");
        }
    }
}
