package advisorylock.track;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Evidence;
import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
import advisorylock.lock.SessionLocks;
import advisorylock.rule.Policy;
import advisorylock.rule.Rules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Sorts grants into batches under their policies, for the length of one sample or reload. */
final class HoldNamer {
    private final Rules rules;
    private final Consumer<Event> events;
    private final Map<Holder, Function<Key, Policy>> namers = new HashMap<>();

    private record Holder(Identity identity, Key.Form form) {}

    private record Group(Policy policy, Evidence evidence) {}

    HoldNamer(Rules rules, Consumer<Event> events) {
        this.rules = rules;
        this.events = events;
    }

    /** Batches for holds that were still absent at {@code absentAt}. */
    List<HoldGroup> begin(SessionLocks claim, List<Acquisition> acquisitions, Sample sample, long absentAt) {
        Function<Key, Policy> namer = namer(claim.session(), claim.form());
        List<HoldGroup> groups = new ArrayList<>();
        group(
                        acquisitions,
                        acquisition -> new Group(
                                namer.apply(acquisition.key()), claim.evidence().apply(acquisition)))
                .forEach((group, part) -> groups.add(noteOverdue(
                        false, HoldGroup.begin(claim, part, group.policy, group.evidence, sample, absentAt))));
        return groups;
    }

    /** The same holds under the names that they have now. */
    Stream<HoldGroup> rename(HoldGroup group, boolean wasOverdue) {
        Function<Key, Policy> namer =
                namer(group.session(), group.acquisitions().get(0).key().form());
        return group(group.acquisitions(), acquisition -> namer.apply(acquisition.key())).entrySet().stream()
                .map(part -> noteOverdue(wasOverdue, group.with(part.getValue(), part.getKey())));
    }

    HoldGroup noteOverdue(boolean wasOverdue, HoldGroup group) {
        if (!wasOverdue && group.isOverdue()) {
            events.accept(new Event(Event.Type.OVERDUE, group));
        }
        return group;
    }

    private Function<Key, Policy> namer(Session session, Key.Form form) {
        return namers.computeIfAbsent(
                new Holder(session.identity(), form), holder -> rules.forHolder(holder.identity, form));
    }

    /** Where all fall into one group, that group is the list itself, which may be a packed one. */
    private static <G> Map<G, List<Acquisition>> group(
            List<Acquisition> acquisitions, Function<Acquisition, G> classifier) {
        G first = classifier.apply(acquisitions.get(0));
        int uniform = 1;
        while (uniform < acquisitions.size() && first.equals(classifier.apply(acquisitions.get(uniform)))) {
            uniform++;
        }
        if (uniform == acquisitions.size()) {
            return Map.of(first, acquisitions);
        }
        Map<G, List<Acquisition>> groups = new LinkedHashMap<>();
        groups.put(first, new ArrayList<>(acquisitions.subList(0, uniform)));
        for (Acquisition acquisition : acquisitions.subList(uniform, acquisitions.size())) {
            groups.computeIfAbsent(classifier.apply(acquisition), group -> new ArrayList<>())
                    .add(acquisition);
        }
        return groups;
    }
}
