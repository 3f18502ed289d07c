package advisorylock.track;

import advisorylock.lock.Claim;
import advisorylock.lock.Evidence;
import advisorylock.lock.Grant;
import advisorylock.lock.Identity;
import advisorylock.lock.Key;
import advisorylock.lock.Sample;
import advisorylock.lock.Session;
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
final class Naming {
    private final Rules rules;
    private final Consumer<Event> events;
    private final Map<Holder, Function<Key, Policy>> namers = new HashMap<>();

    private record Holder(Identity identity, Key.Form form) {}

    private record Group(Policy policy, Evidence evidence) {}

    Naming(Rules rules, Consumer<Event> events) {
        this.rules = rules;
        this.events = events;
    }

    /** Batches for holds that were still absent at {@code absentAt}. */
    List<Batch> begin(Claim claim, List<Grant> grants, Sample sample, long absentAt) {
        Function<Key, Policy> namer = namer(claim.session(), claim.form());
        List<Batch> batches = new ArrayList<>();
        group(
                        grants,
                        grant -> new Group(
                                namer.apply(grant.key()), claim.evidence().apply(grant)))
                .forEach((group, part) -> batches.add(
                        noteOverdue(false, Batch.begin(claim, part, group.policy, group.evidence, sample, absentAt))));
        return batches;
    }

    /** The same holds under the names that they have now. */
    Stream<Batch> rename(Batch batch, boolean wasOverdue) {
        Function<Key, Policy> namer =
                namer(batch.session(), batch.grants().get(0).key().form());
        return group(batch.grants(), grant -> namer.apply(grant.key())).entrySet().stream()
                .map(part -> noteOverdue(wasOverdue, batch.with(part.getValue(), part.getKey())));
    }

    Batch noteOverdue(boolean wasOverdue, Batch batch) {
        if (!wasOverdue && batch.isOverdue()) {
            events.accept(new Event(Event.Type.OVERDUE, batch));
        }
        return batch;
    }

    private Function<Key, Policy> namer(Session session, Key.Form form) {
        return namers.computeIfAbsent(
                new Holder(session.identity(), form), holder -> rules.forHolder(holder.identity, form));
    }

    /** Where all fall into one group, that group is the list itself, which may be a packed one. */
    private static <G> Map<G, List<Grant>> group(List<Grant> grants, Function<Grant, G> classifier) {
        G first = classifier.apply(grants.get(0));
        int uniform = 1;
        while (uniform < grants.size() && first.equals(classifier.apply(grants.get(uniform)))) {
            uniform++;
        }
        if (uniform == grants.size()) {
            return Map.of(first, grants);
        }
        Map<G, List<Grant>> groups = new LinkedHashMap<>();
        groups.put(first, new ArrayList<>(grants.subList(0, uniform)));
        for (Grant grant : grants.subList(uniform, grants.size())) {
            groups.computeIfAbsent(classifier.apply(grant), group -> new ArrayList<>())
                    .add(grant);
        }
        return groups;
    }
}
