package advisorylock.source.mysql;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Activity;
import advisorylock.lock.Activity.State;
import advisorylock.lock.Evidence;
import advisorylock.lock.Evidence.Fact;
import advisorylock.lock.Identity;
import advisorylock.lock.Mode;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.lock.SqlText;
import advisorylock.lock.Wait;
import advisorylock.source.mysql.PerformanceSchema.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Joins lock rows to their owners. */
final class SampleBuilder {

    private final SessionLookup.Details details;
    private final ConnectionInfo info;
    private final LockScan scan;
    private final long uptimeAtMost;
    private final Set<Long> waiting = new HashSet<>();

    SampleBuilder(SessionLookup.Details details, ConnectionInfo info, LockScan scan, long uptimeAtMost) {
        this.details = details;
        this.info = info;
        this.scan = scan;
        this.uptimeAtMost = uptimeAtMost;
        scan.pending().forEach(row -> waiting.add(row.thread()));
    }

    List<SessionLocks> claims(List<HiddenHolders.Hold> hidden) {
        Map<LockScan.Holder, List<Acquisition>> grants = new LinkedHashMap<>(scan.grants());
        for (HiddenHolders.Hold hold : hidden) {
            details.byThread().forEach((thread, owner) -> {
                if (owner.connectionId() == hold.connectionId()) {
                    grants.merge(
                            new LockScan.Holder(
                                    thread, Mode.EXCLUSIVE, hold.key().form()),
                            List.of(new Acquisition(hold.key())),
                            (shown, more) ->
                                    Stream.concat(shown.stream(), more.stream()).toList());
                }
            });
        }
        Evidence unrecorded =
                new Evidence(Evidence.HIDDEN, uptimeAtMost, Set.of(Fact.SESSION_SCOPED, Fact.MAY_HAVE_BEEN_UNSEEN));
        List<SessionLocks> claims = new ArrayList<>();
        grants.forEach((id, held) -> owner(id.thread())
                .ifPresent(owner -> claims.add(new SessionLocks(
                        session(id.thread(), owner),
                        id.mode(),
                        held,
                        0,
                        grant -> grant.order() == 0 ? unrecorded : owner.evidence(grant.order(), uptimeAtMost)))));
        return claims;
    }

    List<Wait> waits() {
        List<Wait> waits = new ArrayList<>();
        for (LockScan.Row row : scan.pending()) {
            Acquisition request = row.grant();
            owner(row.thread())
                    .ifPresent(owner -> waits.add(new Wait(
                            session(row.thread(), owner),
                            new Wait.ForKey(request.key(), row.mode()),
                            request.order() + " " + request.instance() + " "
                                    + request.key().name(),
                            owner.waitedAtMost(request.order()),
                            false)));
        }
        return waits;
    }

    /** Empty if it has disconnected since the scan.  */
    private Optional<SessionDetails> owner(long thread) {
        return info.schema().isDenied(Table.THREADS)
                ? Optional.of(new SessionDetails(0, Identity.UNKNOWN, "", 0, List.of()))
                : Optional.ofNullable(details.byThread().get(thread));
    }

    private Session session(long thread, SessionDetails owner) {
        State state = waiting.contains(thread)
                ? State.WAITING
                : owner.command().isEmpty()
                        ? State.UNKNOWN
                        : owner.command().equals("Sleep") ? State.IDLE : State.ACTIVE;
        SqlText statement = new SqlText(details.digests().getOrDefault(thread, ""), info.engine());
        return new Session(
                thread,
                owner.connectionId(),
                0,
                null,
                owner.identity(),
                new Activity(state, "", Activity.NO_TRANSACTION_AGE, owner.progress(), statement));
    }
}
