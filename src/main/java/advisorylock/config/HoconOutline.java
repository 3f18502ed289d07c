package advisorylock.config;

import advisorylock.config.HoconToken.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * A HOCON text as it was typed. The library keeps only the result, which no longer shows what was quoted, repeated or
 * substituted. This takes any text and yields no values: the library alone judges the syntax and reads them.
 */
final class HoconOutline {
    private static final int MAX_DEPTH = 20;
    private static final String TOO_DEEP = "brackets or names are nested too deeply; the limit is %d levels";

    // The library takes quadratic time to merge settings and to join the parts of a value, and recurses for each +=.
    private static final int MAX_ASSIGNMENTS_TO_SETTING = 100;
    private static final int MAX_PARTS_OF_VALUE = 1_000;
    private static final int MAX_ASSIGNMENTS_IN_OBJECT = 2_000;

    /** The value is its tokens up to the next setting, without what is inside its brackets. */
    record Assignment(int line, List<HoconToken> value) {
        List<HoconToken> tokens(Kind kind) {
            return value.stream().filter(token -> token.kind() == kind).toList();
        }
    }

    /** A setting, or an entry of a list, with everything that is assigned to it. */
    static final class Setting {
        final String name;
        final @Nullable Setting parent;
        final Map<String, Setting> children = new LinkedHashMap<>();
        final List<Assignment> assignments = new ArrayList<>(1);
        private final int depth;
        private int assignmentsInside;
        boolean hasSubstitution;

        private Setting(String name, @Nullable Setting parent) {
            this.name = name;
            this.parent = parent;
            this.depth = parent == null ? 0 : parent.depth + 1;
            refuseOver(depth, MAX_DEPTH, TOO_DEEP);
        }

        /** Such as {@code clusters[0].url}. */
        String path() {
            return parent == null || parent.parent == null ? name : parent.path() + (isEntry() ? "" : ".") + name;
        }

        boolean isEntry() {
            return name.startsWith("[");
        }

        /** Where a path leads, or the setting on the way whose substitution may bring in the rest. */
        @Nullable
        Setting find(List<String> path) {
            Setting found = this;
            for (int i = 0; found != null && i < path.size() && !found.hasSubstitution; i++) {
                found = found.children.get(path.get(i));
            }
            return found;
        }

        private void assign(int line, List<HoconToken> value) {
            assignments.add(new Assignment(line, value));
            refuseOver(
                    assignments.size(),
                    MAX_ASSIGNMENTS_TO_SETTING,
                    "a setting is given more than %d times; keep the += lines of one list together");
        }
    }

    final Setting root = new Setting("", null);

    /** 0 if there is no {@code include}. */
    int includeLine;

    final PlusEqualsMerger joiner;

    private final Matcher tokens;
    private final long heapBytes;
    private HoconToken token = new HoconToken(Kind.SPACE, "");
    private int line = 1;
    private int offset;
    private int endOfValue;
    private long size;
    private int settingCount;
    private int openObjects;

    /** Throws {@link BadValue} if the text is too large to be given to the library. */
    HoconOutline(String text, long heapBytes) {
        this.tokens = HoconToken.PATTERN.matcher(text);
        this.joiner = new PlusEqualsMerger(text);
        this.heapBytes = heapBytes;
        while (token.kind() != Kind.END) {
            readObject(root);
        }
    }

    private HoconToken take() {
        HoconToken taken = token;
        line += (int) taken.text().chars().filter(c -> c == '\n').count();
        offset += taken.text().length();
        endOfValue = taken.kind() == Kind.SPACE || taken.kind() == Kind.COMMENT ? endOfValue : offset;
        size += taken.size();
        Limit.TOKENS.check(size, heapBytes);
        token = taken.kind() == Kind.END ? taken : HoconToken.next(tokens);
        return taken;
    }

    /** Passes blank lines and comments, and says whether more follows before the closing bracket. */
    private boolean hasMore() {
        while (token.kind() == Kind.SPACE || token.kind() == Kind.COMMENT || token.is("\n") || token.is(",")) {
            take();
        }
        return token.kind() != Kind.END && !token.is("}") && !token.is("]");
    }

    private static void refuseOver(int count, int max, String message) {
        if (count > max) {
            throw new BadValue(message.formatted(max));
        }
    }

    private Setting child(Setting parent, String name) {
        Limit.SETTINGS.check(++settingCount, heapBytes);
        return parent.children.computeIfAbsent(name, absent -> new Setting(name, parent));
    }

    private Setting newEntry(Setting list) {
        return child(list, "[" + list.children.size() + "]");
    }

    private void readObject(Setting object) {
        refuseOver(++openObjects, MAX_DEPTH, TOO_DEEP);
        Setting appendedTo = null;
        while (hasMore()) {
            int keyLine = line;
            int keyStart = offset;
            if (includeLine == 0 && token.text().equals("include")) {
                includeLine = line;
            }
            StringBuilder key = new StringBuilder();
            while (token.kind() != Kind.SYMBOL && token.kind() != Kind.COMMENT && token.kind() != Kind.END) {
                key.append(take().text());
            }
            Setting setting = object;
            for (String name : HoconToken.splitPath(key.toString())) {
                refuseOver(
                        ++setting.assignmentsInside, MAX_ASSIGNMENTS_IN_OBJECT, "an object has more than %d settings");
                setting = child(setting, name);
            }
            HoconToken separator = hasMore() && (token.is("+=") || token.is("=") || token.is(":")) ? take() : token;
            if (!hasMore()) {
                break;
            }
            if (separator.is("+=")) {
                boolean joins = setting.depth == 1 && object.depth == 0;
                boolean continuesRun = joins && setting.equals(appendedTo);
                if (!continuesRun) {
                    setting.assign(keyLine, List.of(separator));
                }
                int valueStart = offset;
                readValue(newEntry(setting), keyLine);
                if (joins) {
                    joiner.add(setting.name, continuesRun, keyStart, valueStart, endOfValue);
                }
                appendedTo = setting;
            } else {
                readValue(setting, keyLine);
                appendedTo = null;
            }
        }
        take();
        openObjects--;
    }

    private void readValue(Setting setting, int firstLine) {
        List<HoconToken> value = new ArrayList<>(2);
        while (token.kind() != Kind.END && !token.is("\n") && !token.is(",") && !token.is("}") && !token.is("]")) {
            HoconToken part = take();
            value.add(part);
            refuseOver(value.size(), MAX_PARTS_OF_VALUE, "a value is joined from more than %d parts");
            setting.hasSubstitution |= part.kind() == Kind.SUBSTITUTION;
            if (part.is("{")) {
                readObject(setting);
            } else if (part.is("[")) {
                while (hasMore()) {
                    readValue(newEntry(setting), line);
                }
                take();
            }
        }
        setting.assign(firstLine, value);
    }
}
