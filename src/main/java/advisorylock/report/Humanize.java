package advisorylock.report;

import java.time.Duration;

/** Quantities for people. */
public final class Humanize {
    private Humanize() {}

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    /** The two largest units, rounded down. */
    public static String age(long nanos) {
        Duration age = Duration.ofNanos(nanos);
        if (age.toDays() > 0) {
            return age.toDays() + "d " + age.toHoursPart() + "h";
        }
        if (age.toHours() > 0) {
            return age.toHours() + "h " + age.toMinutesPart() + "m";
        }
        if (age.toMinutes() > 0) {
            return age.toMinutes() + "m " + age.toSecondsPart() + "s";
        }
        return age.toSeconds() + (age.toSeconds() < 10 ? "." + age.toMillisPart() / 100 : "") + "s";
    }
}
