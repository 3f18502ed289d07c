package advisorylock.source.mysql;

import static java.util.Objects.requireNonNull;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Evidence;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import advisorylock.lock.PackedList;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.lock.Wait;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Joins the locks and the waits of a sample to their sessions. A session that has disconnected is left out. */
record SampleBuilder(LockScan scan, Map<Long, SessionDetails> sessions, Map<Long, MetadataWaits.Blocked> blocked) {

    List<SessionLocks> held(List<HiddenHolders.Hold> hidden, long uptimeAtMostNanos) {
        Map<Holder, List<Acquisition>> locks = new LinkedHashMap<>();
        scan.held().forEach((holder, held) -> locks.put(holder, held.locks()));
        for (SessionDetails session : hidden.isEmpty() ? List.<SessionDetails>of() : sessions.values()) {
            List<Acquisition> unrecorded = hidden.stream()
                    .filter(hold -> hold.connectionId() == session.connectionId())
                    .map(hold -> new Acquisition(hold.key()))
                    .toList();
            if (!unrecorded.isEmpty()) {
                Key.Form form = unrecorded.get(0).key().form();
                locks.merge(new Holder(session.thread(), Mode.EXCLUSIVE, form), unrecorded, PackedList::concat);
            }
        }
        List<SessionLocks> all = new ArrayList<>(locks.size());
        locks.forEach((holder, acquisitions) -> {
            SessionDetails details = sessions.get(holder.thread());
            LockScan.Held held = scan.held().get(holder);
            if (details != null) {
                var evidence = new EvidenceByOrder(details.recent(), uptimeAtMostNanos);
                int omitted = held == null ? 0 : held.omitted();
                all.add(new SessionLocks(session(details), holder.mode(), acquisitions, omitted, evidence));
            }
        });
        return all;
    }

    List<Wait> waits() {
        List<Wait> waits = new ArrayList<>();
        scan.pending().forEach((thread, pending) -> {
            Acquisition request = pending.request();
            String attempt = request.order() + " " + request.instance() + " "
                    + request.key().name();
            addWait(thread, new Wait.ForKey(request.key(), pending.mode()), attempt, request.order(), waits);
        });
        blocked.forEach((thread, wait) -> {
            List<Session> blockers = wait.blockers().stream()
                    .filter(sessions::containsKey)
                    .map(blocker -> session(requireNonNull(sessions.get(blocker))))
                    .toList();
            SessionDetails waiter = sessions.get(thread);
            if (waiter != null && !scan.pending().containsKey(thread)) {
                String attempt =
                        "metadata " + wait.order() + " " + waiter.recent().latestEvent();
                addWait(thread, new Wait.BehindSessions(blockers), attempt, wait.order(), waits);
            }
        });
        return waits;
    }

    private void addWait(long thread, Wait.Target target, String attempt, long order, List<Wait> waits) {
        SessionDetails details = sessions.get(thread);
        if (details != null) {
            waits.add(
                    new Wait(session(details), target, attempt, details.recent().waitedAtMostNanos(order), false));
        }
    }

    private Session session(SessionDetails details) {
        return details.toSession(scan.pending().containsKey(details.thread()) || blocked.containsKey(details.thread()));
    }

    /** Locks that one statement took have the same evidence, so the latest answer is kept for the next lock. */
    private static final class EvidenceByOrder implements Function<Acquisition, Evidence> {
        private static final Set<Evidence.Fact> UNRECORDED =
                Set.of(Evidence.Fact.SESSION_SCOPED, Evidence.Fact.MAY_HAVE_BEEN_UNSEEN);

        private record Answer(long order, Evidence evidence) {}

        private final RecentStatements recent;
        private final long uptimeAtMostNanos;
        private @Nullable Answer latest;

        EvidenceByOrder(RecentStatements recent, long uptimeAtMostNanos) {
            this.recent = recent;
            this.uptimeAtMostNanos = uptimeAtMostNanos;
        }

        @Override
        public Evidence apply(Acquisition lock) {
            Answer answer = latest;
            if (answer == null || answer.order != lock.order()) {
                answer = new Answer(
                        lock.order(),
                        lock.order() == 0
                                ? new Evidence(Evidence.HIDDEN, uptimeAtMostNanos, UNRECORDED)
                                : recent.evidence(lock.order(), uptimeAtMostNanos));
                latest = answer;
            }
            return answer.evidence;
        }
    }
}
