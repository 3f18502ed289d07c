package advisorylock.config;

import advisorylock.config.HoconOutline.Assignment;
import advisorylock.config.HoconOutline.Setting;
import advisorylock.config.HoconToken.Kind;
import advisorylock.lock.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reports valid HOCON that does not mean what its author thinks. */
final class HoconPitfalls {
    /** To repeat one of these loses a cluster or a rule. To repeat any other setting is HOCON's way to change it. */
    private static final Set<String> NEVER_REPEATED =
            Set.of("clusters", "locks", "peers", "name", "url", "url-file", "key");

    private static final Set<String> LISTS = Set.of("clusters", "locks", "peers");

    /** No # or // can be part of these settings' values. */
    private static final Pattern NOT_FREE_TEXT = Pattern.compile(
            "interval|timeout|m(ax|in)-.*|known-locks|kind|scope|per-member|mode|severity|replicas-only");

    /** A rule's matchers, also in a shared block, and whole rules and lists of them. A cluster's own user is none. */
    private static final Pattern MATCHER_PATH = Pattern.compile(
            "(?s)(.*\\.)?(key|database|application|locks(\\[\\d+])?)|(?!clusters\\[\\d+]\\.user$).*\\.user");

    private static final Pattern SUBSTITUTION = Pattern.compile("\\$\\{\\??[A-Za-z_][\\w.-]*+}");

    /** The first name of each substitution: a variable, or a top-level setting. */
    final Set<String> usedNames = new HashSet<>();

    /** The variables that are needed but not set, which have been reported. */
    final Set<String> missingVariables = new HashSet<>();

    /** A password without quotes ends at a comma, so what follows on its line may be the rest of it. */
    final Set<String> namesAfterUnquotedPassword = new HashSet<>();

    private final Set<Integer> linesWithUnquotedPassword = new HashSet<>();
    private final Setting root;
    private final Map<String, String> environment;
    private final Diagnostics diagnostics;

    HoconPitfalls(Setting root, Map<String, String> environment, Diagnostics diagnostics) {
        this.root = root;
        this.environment = environment;
        this.diagnostics = diagnostics;
        check(root);
    }

    private void check(Setting setting) {
        Assignment earlier = null;
        for (Assignment assignment : setting.assignments) {
            if (linesWithUnquotedPassword.contains(assignment.line())) {
                namesAfterUnquotedPassword.add(setting.name);
            }
            checkQuotes(setting, assignment);
            assignment.tokens(Kind.SUBSTITUTION).forEach(token -> checkVariable(setting, assignment, token));
            checkSharedRules(setting, assignment);
            if (earlier != null && replaces(setting, assignment)) {
                reportRepeat(setting, earlier, assignment);
            }
            if (setting.name.equals("password") && !assignment.tokens(Kind.WORD).isEmpty()) {
                linesWithUnquotedPassword.add(assignment.line());
            }
            earlier = assignment;
        }
        setting.children.values().forEach(this::check);
    }

    private void checkQuotes(Setting setting, Assignment assignment) {
        List<HoconToken> value = assignment.value();
        List<HoconToken> words = assignment.tokens(Kind.WORD);
        HoconToken last = value.get(value.size() - 1);
        String mistake = null;
        if (value.get(0).kind() == Kind.WORD
                && "'‘“„".indexOf(value.get(0).text().charAt(0)) >= 0) {
            mistake = "only straight double quotes (\") enclose text";
        } else if (!words.isEmpty() && words.get(words.size() - 1).text().endsWith(";")) {
            mistake = "the ; would become part of the value; remove it, or put the value in double quotes";
        } else if (last.kind() == Kind.COMMENT
                && value.get(value.size() - 2).kind() == Kind.WORD
                && !last.text().matches("(?s)(#|//) .*")
                && !NOT_FREE_TEXT.matcher(setting.name).matches()) {
            mistake = "an unquoted value ends at # or //; put it in double quotes, or put a space before the comment";
        } else if (assignment.tokens(Kind.QUOTED).stream()
                .anyMatch(token -> SUBSTITUTION.matcher(token.text()).find())) {
            mistake =
                    "${...} is not replaced inside quotes; write it outside them, as in \"prefix\"${NAME} (a password that contains it goes in password-file)";
        }
        if (mistake != null) {
            diagnostics.error(assignment.line(), prefix(setting, assignment) + mistake);
        }
    }

    private void checkVariable(Setting setting, Assignment assignment, HoconToken substitution) {
        List<String> target = substitution.target();
        if (target.isEmpty()) {
            return;
        }
        String name = String.join(".", target);
        usedNames.add(target.get(0));
        // What does not look like a variable's name may be part of an unquoted password.
        String variable =
                name.matches("[A-Z_][A-Z\\d_]*") ? "the environment variable " + name : "the variable in ${...}";
        String start = prefix(setting, assignment) + variable;
        if (root.find(target) != null) {
            return;
        }
        String value = environment.get(name);
        boolean overridesDefault = !assignment.equals(setting.assignments.get(0))
                && assignment.tokens(Kind.QUOTED).isEmpty()
                && assignment.tokens(Kind.WORD).isEmpty();
        if (value != null) {
            if (value.indexOf('\uFFFD') >= 0) {
                diagnostics.error(
                        assignment.line(),
                        start
                                + " has characters outside ASCII that this locale cannot carry; set LC_ALL=C.UTF-8, percent-encode them in a URL, or use a file");
            }
        } else if (!substitution.isOptional()) {
            missingVariables.add(name);
            diagnostics.error(assignment.line(), start + " is not set; set it, or write the value itself");
        } else if (!overridesDefault && MATCHER_PATH.matcher(setting.path()).matches()) {
            missingVariables.add(name);
            diagnostics.error(
                    assignment.line(),
                    start
                            + " is not set, which would change what the rules match; set it, or give a default on the line before");
        } else if (!overridesDefault) {
            diagnostics.warn(assignment.line(), start + " is not set, so it is left out");
        }
    }

    /** In {@code ${common} { locks = [...] }}, the cluster's list replaces the shared one. */
    private void checkSharedRules(Setting setting, Assignment assignment) {
        List<Setting> lists = Stream.concat(
                        assignment.tokens(Kind.SUBSTITUTION).stream().map(token -> root.find(token.target())),
                        Stream.of(setting))
                .flatMap(object -> Stream.ofNullable(object == null ? null : object.children.get("locks")))
                .distinct()
                .toList();
        if (lists.size() > 1 && !lists.get(lists.size() - 1).hasSubstitution) {
            String shared = Text.label(lists.get(0).path());
            diagnostics.warn(
                    assignment.line(),
                    prefix(setting, assignment) + "its locks replace " + shared + "; to keep both, write locks = ${"
                            + shared + "} [ ... ]");
        }
    }

    /** Objects are merged, {@code ${?NAME}} is meant to override, and {@code a = ${a} ...} keeps what was there. */
    private static boolean replaces(Setting setting, Assignment later) {
        return later.value().stream().noneMatch(token -> token.is("{") || token.is("+="))
                && later.tokens(Kind.SUBSTITUTION).stream()
                        .noneMatch(token -> token.isOptional()
                                || String.join(".", token.target()).equals(setting.path()));
    }

    private void reportRepeat(Setting setting, Assignment earlier, Assignment later) {
        String repeat = prefix(setting, later) + "this is set again after line " + earlier.line();
        if (!NEVER_REPEATED.contains(setting.name)) {
            diagnostics.warn(later.line(), repeat + ", and only the later value counts");
        } else if (LISTS.contains(setting.name)) {
            diagnostics.error(later.line(), repeat + ", which would drop the first list; join them into one");
        } else {
            diagnostics.error(
                    later.line(),
                    repeat + "; give each cluster and each rule its own { }, with a comma or a new line between them");
        }
    }

    private String prefix(Setting setting, Assignment assignment) {
        return linesWithUnquotedPassword.contains(assignment.line()) && !NEVER_REPEATED.contains(setting.name)
                ? ""
                : Text.label(setting.path()) + ": ";
    }
}
