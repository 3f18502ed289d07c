package advisorylock.report;

import advisorylock.config.Settings;
import advisorylock.lock.Problem;
import advisorylock.lock.Server;
import advisorylock.rule.Policy;
import advisorylock.rule.Rules;
import advisorylock.track.MemberState;
import advisorylock.track.TrackedLocks;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is to be shown of one member. */
public final class MemberReport {
    private final String cluster;
    private final String name;
    private final MemberState state;
    private final @Nullable MemberLocks findings;
    private final KeySeriesSelector detail;
    private final Set<String> namesSeen;
    private final long maxSampleAgeNanos;
    private final boolean stale;

    private MemberReport(
            String cluster,
            String name,
            MemberState state,
            @Nullable MemberLocks findings,
            KeySeriesSelector detail,
            Set<String> namesSeen,
            long maxSampleAgeNanos,
            boolean stale) {
        this.cluster = cluster;
        this.name = name;
        this.state = state;
        this.findings = findings;
        this.detail = detail;
        this.namesSeen = namesSeen;
        this.maxSampleAgeNanos = maxSampleAgeNanos;
        this.stale = stale;
    }

    public static MemberReport initial(String cluster, String name, Rules rules) {
        return new MemberReport(
                cluster, name, MemberState.initial(rules), null, KeySeriesSelector.EMPTY, Set.of(), 0, false);
    }

    /** The detail keeps its slots through failures. */
    public MemberReport next(MemberState newState, Settings settings) {
        TrackedLocks observation = newState.observation();
        long life = settings.sampling().maxSampleAgeNanos();
        if (!newState.health().usable() || observation == null) {
            return new MemberReport(cluster, name, newState, null, detail, namesSeen, life, false);
        }
        MemberLocks found = new MemberLocks(observation, newState.rules());
        Set<String> seen = namesSeen.containsAll(found.names())
                ? namesSeen
                : Stream.concat(namesSeen.stream(), found.names().stream()).collect(Collectors.toSet());
        return new MemberReport(
                cluster,
                name,
                newState,
                found,
                detail.next(
                        found,
                        settings.maxKeys(),
                        settings.sampling().interval().toNanos()),
                seen,
                life,
                false);
    }

    /** This report, or one without its locks if its sample has grown too old. */
    MemberReport at(long now) {
        return now <= usableUntil()
                ? this
                : new MemberReport(cluster, name, state, null, detail, namesSeen, maxSampleAgeNanos, true);
    }

    long usableUntil() {
        return findings == null ? Long.MAX_VALUE : findings.observation().finishedAt() + maxSampleAgeNanos;
    }

    public String cluster() {
        return cluster;
    }

    public String name() {
        return name;
    }

    public MemberState state() {
        return state;
    }

    /** Present only while the member is up. */
    public Optional<MemberLocks> findings() {
        return Optional.ofNullable(findings);
    }

    public boolean isUp() {
        return findings != null;
    }

    /** Present only while the member is up. */
    public Optional<Server> server() {
        return findings().map(found -> found.observation().server());
    }

    public List<Problem> problems() {
        return stale
                ? List.of(new Problem(
                        Problem.Reason.TIMEOUT,
                        "the latest sample is too old",
                        "Check that the exporter has enough CPU and memory."))
                : state.health().problems();
    }

    public List<KeySeriesSelector.Entry> detail() {
        return findings == null ? List.of() : detail.entries();
    }

    /** The names that have series: {@code unnamed}, the user's own, and those of the catalogue that were seen. */
    public Collection<Policy> locks() {
        Set<Policy> locks = new LinkedHashSet<>(state.rules().configured());
        namesSeen.forEach(seen -> state.rules().policy(seen).ifPresent(locks::add));
        return locks;
    }

    /** Holds that have no series of their own. */
    public long keysOmitted() {
        return findings == null
                ? 0
                : findings.count(policy -> true) - detail.entries().size();
    }
}
