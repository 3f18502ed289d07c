package advisorylock.daemon;

import static advisorylock.daemon.Log.LOG;

import advisorylock.config.Settings;
import advisorylock.report.TrackerState;
import advisorylock.storage.Peers;
import advisorylock.storage.StateFile;
import advisorylock.storage.StateFormat;
import advisorylock.web.ExporterClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Gathers what the state file and the peers remember, at start. Each trouble costs one line in the log. */
final class StateRecovery {
    private static final Duration SHORTEST_WAIT = Duration.ofSeconds(3);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private StateRecovery() {}

    static List<TrackerState> gather(Settings settings, StateFile file, Executor threads) {
        Set<String> clusters =
                settings.clusters().stream().map(Settings.Cluster::name).collect(Collectors.toSet());
        CompletableFuture<List<Peers.Reply>> replies = askPeers(settings, clusters::contains, threads);
        List<TrackerState> states = new ArrayList<>();
        load(file, clusters::contains).ifPresent(states::add);
        for (Peers.Reply reply : replies.join()) {
            if (reply instanceof Peers.Answered answer) {
                LOG.with("peer", answer.peer())
                        .with("members", answer.state().members().size())
                        .info("a peer handed over its state");
                states.add(answer.state());
            } else if (reply instanceof Peers.Failed failure) {
                // This is routine: a headless Service also lists the pod that is starting.
                LOG.with("peer", failure.peer()).with("error", failure.error()).info("a peer gave no state");
            }
        }
        return states;
    }

    private static CompletableFuture<List<Peers.Reply>> askPeers(
            Settings settings, Predicate<String> wantedCluster, Executor threads) {
        Duration timeout = Collections.min(List.of(
                LONGEST_WAIT,
                Collections.max(List.of(SHORTEST_WAIT, settings.sampling().timeout()))));
        Peers.Client client = (peer, address) -> new ExporterClient(settings.web())
                .get(peer, address, "/api/v1/state", timeout, body -> StateFormat.read(body, wantedCluster));
        return new Peers(client, threads, timeout).ask(settings.storage().peers());
    }

    private static Optional<TrackerState> load(StateFile file, Predicate<String> wantedCluster) {
        try {
            Optional<TrackerState> state = file.load(wantedCluster);
            LOG.with("file", file.path())
                    .info(state.isPresent() ? "saved state loaded" : "there is no saved state yet");
            return state;
        } catch (IOException e) {
            LOG.with("file", file.path())
                    .with("error", StateSaveScheduler.describe(e))
                    .warn("the saved state cannot be used");
            return Optional.empty();
        }
    }
}
