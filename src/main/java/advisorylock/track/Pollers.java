package advisorylock.track;

import advisorylock.lock.DatabaseKey;
import advisorylock.lock.Key;
import advisorylock.lock.Refusal;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The sessions whose try-locks are being refused. Where a statement does not show its key, the key is inferred only if
 * the session was refused three times while that key was the only one of its form held in the database.
 *
 * @param crowdedAt when several keys were last seen held in each key space in which a session polls without a key
 */
record Pollers(List<Poller> sessions, Map<KeySpace, Long> crowdedAt) {
    static final Pollers NONE = new Pollers(List.of(), Map.of());

    private static final int ATTEMPTS_TO_INFER = 3;

    /** Keys that a try-lock could be for. The database is empty where keys are server-wide. */
    record KeySpace(String database, Key.Form form) {
        static KeySpace of(Session session, Key.Form form) {
            return new KeySpace(DatabaseKey.of(session, new Key(form, 0, "")).database(), form);
        }
    }

    /**
     * One refused session.
     *
     * @param key the statement's own, or else the only one that it can be; null if there is no such key
     * @param attempts in how many samples it had tried again for that key
     * @param since when it was first known to try
     * @param recent its latest try counts now; one that is older only adds to the attempts
     */
    record Poller(Refusal refusal, @Nullable Key key, int attempts, long since, boolean recent) {
        /** Null until it is safe to say. */
        @Nullable
        Key wanted() {
            return recent && (refusal.key() != null || attempts >= ATTEMPTS_TO_INFER) ? key : null;
        }
    }

    Pollers follow(Sample sample, TrackingDelays delays) {
        if (sample.refusals().isEmpty() && crowdedAt.isEmpty()) {
            return NONE;
        }
        long now = sample.finishedAtNanos();
        Map<KeySpace, Long> crowded = new HashMap<>(crowdedAt);
        crowded.values().removeIf(at -> now - at > delays.soleKeyNanos());
        boolean needsInference = sample.refusals().stream().anyMatch(refusal -> refusal.key() == null);
        Map<KeySpace, Key> soleKeys = needsInference ? soleKeys(sample, crowded) : Map.of();
        Map<Long, Poller> before = new HashMap<>();
        sessions.forEach(poller -> before.put(poller.refusal.session().slot(), poller));
        List<Poller> next = new ArrayList<>();
        for (Refusal refusal : sample.refusals()) {

            Key key = refusal.key() != null
                    ? refusal.key()
                    : soleKeys.get(KeySpace.of(refusal.session(), refusal.form()));
            boolean recent = refusal.ageNanos() <= delays.oldestRefusalNanos();
            next.add(follow(before.get(refusal.session().slot()), refusal, key, now, recent));
        }
        return new Pollers(next, crowded);
    }

    private static Poller follow(
            @Nullable Poller earlier, Refusal refusal, @Nullable Key key, long now, boolean recent) {
        long since = now - Math.max(refusal.ageNanos(), refusal.tryingForNanos());
        if (earlier == null
                || !Objects.equals(earlier.key, key)
                || !earlier.refusal.session().isContinuedBy(refusal.session())) {
            return new Poller(refusal, key, 1, since, recent);
        }
        boolean triedAgain = earlier.refusal.session().activity().progress()
                != refusal.session().activity().progress();
        return new Poller(
                refusal, key, earlier.attempts + (triedAgain ? 1 : 0), Math.min(since, earlier.since), recent);
    }

    /** The one key held in each space that has lately had no other. Notes the spaces that have several now. */
    private static Map<KeySpace, Key> soleKeys(Sample sample, Map<KeySpace, Long> crowded) {
        Map<KeySpace, Key> sole = new HashMap<>();
        for (SessionLocks locks : sample.held()) {
            KeySpace space = KeySpace.of(locks.session(), locks.form());
            Key key = locks.acquisitions().get(0).key();
            if (locks.count() > 1 || !sole.computeIfAbsent(space, first -> key).equals(key)) {
                crowded.put(space, sample.finishedAtNanos());
            }
        }
        sole.keySet().removeAll(crowded.keySet());
        return sole;
    }
}
