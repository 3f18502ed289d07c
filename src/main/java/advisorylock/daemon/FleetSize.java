package advisorylock.daemon;

import advisorylock.config.Limit;
import java.util.Optional;

/** The figures that the configuration's limits apply to, counted with the members that discovery has found. */
record FleetSize(long members, long namesOnMembers) {
    static final FleetSize EMPTY = new FleetSize(0, 0);

    static FleetSize of(MemberPlan plan) {
        long members = plan.targets().size();
        return new FleetSize(
                members, members * plan.cluster().rules().configured().size());
    }

    FleetSize plus(FleetSize other) {
        return new FleetSize(members + other.members, namesOnMembers + other.namesOnMembers);
    }

    FleetSize minus(FleetSize other) {
        return new FleetSize(members - other.members, namesOnMembers - other.namesOnMembers);
    }

    /** In words, such as "the limit of 5000 members". */
    Optional<String> exceededLimit() {
        if (members > Limit.MEMBERS.max()) {
            return Optional.of("the limit of " + Limit.MEMBERS.max() + " members");
        }
        return namesOnMembers > Limit.NAMES_ON_MEMBERS.max()
                ? Optional.of("the limit of " + Limit.NAMES_ON_MEMBERS.max() + " for members times lock names")
                : Optional.empty();
    }
}
