package advisorylock.report;

import advisorylock.lock.Server;
import advisorylock.track.EndedHold;
import advisorylock.track.HoldGroup;
import advisorylock.track.SavedLocks;
import advisorylock.track.UnnamedLockUsage;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** All that an exporter remembers across a restart. */
public record TrackerState(List<Member> members, List<EndedHold> history, UnnamedLockUsage.Saved usage) {
    /** One member's holds. */
    public record Member(String cluster, String name, SavedLocks locks) {}

    /** Differs after a change to these holds, the servers or the history that is worth saving. Growing ages are none. */
    public long signature(Predicate<HoldGroup> holds) {
        long signature =
                history.stream().mapToLong(ended -> ended.endedAt().hashCode()).sum();
        for (Member member : members) {
            Server server = member.locks.server();
            signature = signature * 31 + Objects.hash(member.cluster, member.name, server.id(), server.primary());
            for (HoldGroup group : member.locks.groups()) {
                if (!holds.test(group)) {
                    continue;
                }
                // Added up, since the server lists its holders in any order.
                signature += 0x9E3779B97F4A7C15L
                        * Objects.hash(
                                group.timeline().firstSeenAt(),
                                group.session().slot(),
                                group.acquisitions().size(),
                                group.policy().name(),
                                group.status().overdue(),
                                group.status().interrupted(),
                                group.status().duplicated(),
                                group.history().sessionScoped(),
                                group.isOnSharedConnection(),
                                group.isNoteworthy(),
                                group.contention().blocking(),
                                group.contention().peaks().waiters(),
                                group.contention().peaks().pollers());
            }
        }
        return signature;
    }

    /** Whether it has a hold whose end would go into the history, for which it matters when it was last seen. */
    public boolean hasNoteworthyHold() {
        return members.stream()
                .flatMap(member -> member.locks.groups().stream())
                .anyMatch(HoldGroup::isNoteworthy);
    }
}
