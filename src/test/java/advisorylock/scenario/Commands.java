package advisorylock.scenario;

import advisorylock.harness.Exporter;
import advisorylock.harness.Result;
import java.util.stream.Stream;

/** Runs commands beside a daemon. */
final class Commands {
    private Commands() {}

    /** With the daemon's configuration and its listen address. */
    static Result run(Exporter exporter, String... arguments) {
        return exporter.command()
                .run(Stream.concat(Stream.of(arguments), Stream.of(listenOn(exporter.port())))
                        .toArray(String[]::new));
    }

    static String listenOn(int port) {
        return "--web.listen-address=127.0.0.1:" + port;
    }
}
