package advisorylock.daemon;

import advisorylock.config.Address;
import advisorylock.config.Endpoint;
import advisorylock.config.Settings;
import advisorylock.lock.Problem;
import advisorylock.source.pool.HostLookup;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which members a cluster should have, going by its settings and by what DNS has answered so far.
 *
 * @param endpoints those of the latest URL that could be read
 * @param answers for each host that has been looked up: its last good addresses, and the error of its latest look-up
 */
record MemberPlan(Settings.Cluster cluster, List<Endpoint> endpoints, Map<Address, HostLookup.Answer> answers) {
    private static final String URL_FILE_MEMBER = "url-file";
    private static final String DNS_REMEDY = "Check the host in url, and DNS.";

    /**
     * One member. One without an endpoint stands in for members that cannot be found, so that the cluster does not look
     * healthy. It has a problem, or else its first look-up is still under way.
     */
    record Target(
            String name,
            @Nullable Endpoint endpoint,
            @Nullable Problem problem) {
        static Target of(Endpoint endpoint) {
            return new Target(endpoint.name(), endpoint, null);
        }

        boolean isPending() {
            return endpoint == null && problem == null;
        }
    }

    static MemberPlan of(Settings.Cluster cluster) {
        return new MemberPlan(cluster, cluster.members(), Map.of());
    }

    /** After a reload. A cluster whose {@code url-file} cannot be read keeps its members. */
    MemberPlan withSettings(Settings.Cluster next) {
        Map<Address, HostLookup.Answer> kept = new HashMap<>(answers);
        MemberPlan plan = new MemberPlan(next, next.unreadableUrl() == null ? next.members() : endpoints, kept);
        kept.keySet().retainAll(Set.copyOf(plan.hostsToLookUp()));
        return plan;
    }

    /** A failed look-up keeps the last addresses. */
    MemberPlan withAnswer(Address host, HostLookup.Answer answer) {
        Map<Address, HostLookup.Answer> next = new HashMap<>(answers);
        HostLookup.Answer last = answer.error().isEmpty() ? answer : answers.getOrDefault(host, answer);
        next.put(host, new HostLookup.Answer(last.addresses(), answer.error()));
        return new MemberPlan(cluster, endpoints, next);
    }

    List<Address> hostsToLookUp() {
        return cluster.discoversByDns()
                ? endpoints.stream().map(Endpoint::address).toList()
                : List.of();
    }

    /** Never empty. An address that two hosts share is one member. */
    List<Target> targets() {
        if (endpoints.isEmpty()) {
            return List.of(new Target(URL_FILE_MEMBER, null, cluster.unreadableUrl()));
        }
        Map<String, Target> byName = new LinkedHashMap<>();
        endpoints.forEach(endpoint -> targetsOf(endpoint).forEach(target -> byName.putIfAbsent(target.name, target)));
        return List.copyOf(byName.values());
    }

    private List<Target> targetsOf(Endpoint endpoint) {
        if (!cluster.discoversByDns()) {
            return List.of(Target.of(endpoint));
        }
        HostLookup.Answer answer = answers.get(endpoint.address());
        if (answer == null) {
            return List.of(new Target(endpoint.name(), null, null));
        }
        if (answer.addresses().isEmpty()) {
            return List.of(
                    new Target(endpoint.name(), null, problem(Problem.Reason.CONNECT, endpoint.address(), answer)));
        }
        return answer.addresses().stream().map(endpoint::at).map(Target::of).toList();
    }

    /** Why the members may be out of date: the {@code url-file}, or else the first host whose latest look-up failed. */
    Optional<Problem> discoveryProblem() {
        Problem url = cluster.unreadableUrl();
        if (url != null) {
            return Optional.of(new Problem(Problem.Reason.DISCOVERY, url.message(), url.advice()));
        }
        for (Address host : hostsToLookUp()) {
            HostLookup.Answer answer = answers.get(host);
            if (answer != null && !answer.error().isEmpty()) {
                return Optional.of(problem(Problem.Reason.DISCOVERY, host, answer));
            }
        }
        return Optional.empty();
    }

    private static Problem problem(Problem.Reason reason, Address host, HostLookup.Answer answer) {
        return new Problem(reason, host.host() + " " + answer.error(), DNS_REMEDY);
    }
}
