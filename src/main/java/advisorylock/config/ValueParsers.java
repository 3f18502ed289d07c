package advisorylock.config;

import advisorylock.lock.Text;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads words and quantities as people type them. Each parser throws {@link BadValue} with what to write instead. */
public final class ValueParsers {
    private static final Pattern DURATION_PART = Pattern.compile("(\\d{1,15}(?:\\.\\d{1,9})?)\\h*+([a-z]++)[\\h,]*+");
    private static final Pattern WHOLE_NUMBER = Pattern.compile("[-+]?(?:\\d{1,15}|\\d{1,3}(?:[_,\\h]\\d{3}){1,4})");

    private ValueParsers() {}

    /** Without letter case, hyphens and underscores. */
    static String normalized(String word) {
        return word.strip().toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
    }

    /** A name that becomes a label's value. */
    static String label(String text) {
        if (text.isBlank() || !Text.label(text).equals(text)) {
            throw new BadValue("write a name of 1 to 200 printable characters");
        }
        return text.strip();
    }

    static boolean trueOrFalse(String text) {
        return switch (normalized(text)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new BadValue("write true or false");
        };
    }

    public static URI httpUrl(String text) {
        String advice =
                "write the URL of another exporter, such as \"http://locks-peers:10187\", with no user or query";
        try {
            URI url = new URI(text.strip());
            boolean isPlain = text.matches("[^@?#]+");
            if (!String.valueOf(url.getScheme()).matches("https?")
                    || url.getHost() == null
                    || url.getPort() > Address.MAX_PORT
                    || !isPlain) {
                throw new BadValue(advice);
            }
            return url;
        } catch (URISyntaxException e) {
            throw new BadValue(advice);
        }
    }

    static int wholeNumber(String text, int least, int most) {
        long number = WHOLE_NUMBER.matcher(text.strip()).matches()
                ? Long.parseLong(text.replaceAll("[_,\\h\\s]", ""))
                : Long.MIN_VALUE;
        if (number < least || number > most) {
            throw new BadValue("write a whole number from " + least + " to " + most);
        }
        return (int) number;
    }

    static <E extends Enum<E>> E oneOf(String text, List<E> choices) {
        return choices.stream()
                .filter(choice -> normalized(choice.name()).equals(normalized(text)))
                .findFirst()
                .orElseThrow(() -> new BadValue("write one of "
                        + choices.stream()
                                .map(choice -> Text.lower(choice).replace('_', '-'))
                                .collect(Collectors.joining(", "))));
    }

    /** HOCON's own durations would take a bare 30 as milliseconds, and refuse Prometheus's 1h30m. */
    static Duration duration(String text, String least, String most) {
        double millis = millis(text);
        if (millis < millis(least) || millis > millis(most)) {
            throw new BadValue("write a duration from " + least + " to " + most);
        }
        return Duration.ofMillis(Math.round(millis));
    }

    private static double millis(String text) {
        String lower = text.strip().toLowerCase(Locale.ROOT);
        Matcher part = DURATION_PART.matcher(lower);
        double millis = 0;
        int at = 0;
        do {
            if (!part.region(at, lower.length()).lookingAt()) {
                throw new BadValue("write a positive duration with its unit, such as 30s, 15m or 2h");
            }
            millis += Double.parseDouble(part.group(1)) * unit(part.group(2)).toMillis();
            at = part.end();
        } while (at < lower.length());
        return millis;
    }

    private static Duration unit(String name) {
        return switch (name) {
            case "ms", "milli", "millis", "millisecond", "milliseconds" -> Duration.ofMillis(1);
            case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
            case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
            case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
            case "d", "day", "days" -> Duration.ofDays(1);
            case "w", "week", "weeks" -> Duration.ofDays(7);
            default -> throw new BadValue("the unit must be ms, s, m, h, d or w");
        };
    }

    /** The choice that a misspelt word most likely means. */
    static Optional<String> nearest(String word, List<String> choices) {
        String typed = normalized(word.substring(0, Math.min(word.length(), 40)));
        return choices.stream()
                .filter(choice -> edits(typed, normalized(choice)) <= Math.max(2, choice.length() / 3)
                        || (typed.length() > 3 && typed.startsWith(normalized(choice))))
                .min(Comparator.comparingInt(choice -> edits(typed, normalized(choice))));
    }

    private static int edits(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
