package advisorylock.daemon;

import static advisorylock.daemon.Log.LOG;

import advisorylock.config.Settings;
import advisorylock.lock.Clock;
import advisorylock.report.TrackerState;
import advisorylock.source.pool.Deadline;
import advisorylock.source.pool.HostLookup;
import advisorylock.storage.StateFile;
import advisorylock.storage.StateFormat;
import advisorylock.web.ExporterClient;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Gathers what the state file and the peers remember, at start. Each trouble costs one line in the log. */
final class StateRecovery {
    private static final long SHORTEST_WAIT_MILLIS = 3_000;
    private static final long LONGEST_WAIT_MILLIS = 10_000;
    private static final int MOST_ADDRESSES_FOR_A_NAME = 100;

    private final Settings settings;
    private final Threads threads;
    private final Set<String> clusters;
    private final List<TrackerState> states = Collections.synchronizedList(new ArrayList<>());

    StateRecovery(Settings settings, Threads threads) {
        this.settings = settings;
        this.threads = threads;
        clusters = settings.clusters().stream().map(Settings.Cluster::name).collect(Collectors.toSet());
    }

    /** Every address of every peer is asked side by side, within one deadline. */
    List<TrackerState> gather(StateFile file, Clock clock) {
        try {
            Optional<TrackerState> saved = file.load(clusters::contains);
            saved.ifPresent(states::add);
            LOG.with("file", file.path())
                    .info(saved.isPresent() ? "saved state loaded" : "there is no saved state yet");
        } catch (IOException e) {
            LOG.with("file", file.path())
                    .with("error", StateSaveScheduler.describe(e))
                    .warn("the saved state cannot be used");
        }
        long waitMillis =
                Math.max(SHORTEST_WAIT_MILLIS, settings.sampling().timeout().toMillis());
        Deadline deadline = Deadline.after(Duration.ofMillis(Math.min(LONGEST_WAIT_MILLIS, waitMillis)), clock);
        threads.sideBySide(Set.copyOf(settings.storage().peers()), peer -> askEveryAddress(peer, deadline));
        return states;
    }

    private void askEveryAddress(URI peer, Deadline deadline) {
        HostLookup.Answer answer = new HostLookup(peer.getHost(), threads.workers()).ask(deadline);
        if (answer.addresses().isEmpty()) {
            LOG.with("peer", peer).with("error", "its name " + answer.error()).info("a peer gave no state");
        }
        List<String> addresses =
                answer.addresses().stream().limit(MOST_ADDRESSES_FOR_A_NAME).toList();
        threads.sideBySide(addresses, address -> ask(peer, address, Duration.ofMillis(deadline.remainingMillis())));
    }

    private void ask(URI peer, String address, Duration timeout) {
        Log log = LOG.with("peer", address.equals(peer.getHost()) ? peer : peer + " at " + address);
        try {
            TrackerState state = new ExporterClient(settings.web())
                    .get(peer, address, "/api/v1/state", timeout, body -> StateFormat.read(body, clusters::contains));
            log.with("members", state.members().size()).info("a peer handed over its state");
            states.add(state);
        } catch (IOException e) {
            // This is routine: a headless Service also lists the pod that is starting.
            log.with("error", String.valueOf(e.getMessage())).info("a peer gave no state");
        }
    }
}
