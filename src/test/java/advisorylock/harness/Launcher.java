package advisorylock.harness;

import java.util.ArrayList;
import java.util.List;

/** Starts real servers of one version. Settings are {@code name=value}; a later one wins. */
public interface Launcher {
    Engine engine();

    /** A new data directory and port, with nothing running on them yet. */
    Instance create();

    /** A server of the test's own, which can show its locks. */
    default Server start(String... settings) {
        List<String> all = new ArrayList<>(Dialect.of(engine()).instrumentation());
        all.addAll(List.of(settings));
        return Server.launch(this, all);
    }

    /** A server as its makers ship it: MySQL 5.7 and MariaDB then cannot show locks. */
    default Server startAsShipped() {
        return Server.launch(this, List.of());
    }

    /** A server that harmless tests borrow in turn. Closing it ends its sessions and hands it on. */
    default Server shared() {
        return Server.shared(this);
    }

    /** The process behind a {@link Server}. It keeps its port and its data until it is closed. */
    interface Instance extends AutoCloseable {
        int port();

        /** May return before the server accepts connections. */
        void start(List<String> settings);

        boolean isRunning();

        /** The server as a process on this machine. A test that needs one is skipped on a container. */
        LocalInstance local();

        String log();

        @Override
        void close();
    }
}
