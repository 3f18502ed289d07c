package advisorylock.config;

import advisorylock.config.HoconOutline.Setting;
import advisorylock.config.HoconToken.Kind;
import java.util.HashMap;
import java.util.Map;

/** An upper bound on a file's tokens once its substitutions are written out. Forty short lines can fill any heap. */
final class ExpandedSize {
    private static final double BEING_MEASURED = -1;

    private final Setting root;
    private final Map<String, String> environment;
    private final Map<Setting, Double> sizes = new HashMap<>();

    private ExpandedSize(Setting root, Map<String, String> environment) {
        this.root = root;
        this.environment = environment;
    }

    static long of(Setting root, Map<String, String> environment) {
        return (long) new ExpandedSize(root, environment).measure(root);
    }

    private double measure(Setting setting) {
        Double known = sizes.putIfAbsent(setting, BEING_MEASURED);
        if (known != null) {
            return known;
        }
        double size = 1;
        for (Setting child : setting.children.values()) {
            size += Math.abs(measure(child));
        }
        for (HoconOutline.Assignment assignment : setting.assignments) {
            for (HoconToken token : assignment.value()) {
                double added = token.kind() == Kind.SUBSTITUTION ? substituted(token) : token.size();
                // A setting that refers to itself at most doubles.
                size += added == BEING_MEASURED ? size : added;
            }
        }
        sizes.put(setting, size);
        return size;
    }

    private double substituted(HoconToken substitution) {
        Setting target = root.find(substitution.target());
        String variable = environment.getOrDefault(String.join(".", substitution.target()), "");
        return target == null ? new HoconToken(Kind.QUOTED, variable).size() : measure(target);
    }
}
