package advisorylock.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Scrape;
import advisorylock.harness.Wait;
import java.time.Instant;

/** When a lock was really granted: between two readings of the clock, in seconds since the epoch. */
record Truth(double earliest, double latest) {
    static final String SAMPLED_AT = "sample_last_success_timestamp_seconds";

    /** For timestamps that are rounded to milliseconds, and clocks that are read one after the other. */
    static final double ROUNDING = 0.01;

    static double now() {
        Instant now = Instant.now();
        return now.getEpochSecond() + now.getNano() / 1e9;
    }

    static Truth of(Runnable acquisition) {
        double earliest = now();
        acquisition.run();
        return new Truth(earliest, now());
    }

    static void letPass(double seconds) {
        double end = now() + seconds;
        Wait.patiently().until(() -> now() > end);
    }

    double greatestAge(double moment) {
        return moment - earliest + ROUNDING;
    }

    double leastAge(double moment) {
        return moment - latest - ROUNDING;
    }

    /** The bounds enclose the truth, and the observed age does not exaggerate it. */
    void assertNotExaggerated(Scrape scrape, String lock) {
        double at = scrape.value(SAMPLED_AT);
        assertThat(scrape.value("held_age_seconds", "lock", lock))
                .as("age of " + lock)
                .isBetween(scrape.value("held_age_lower_bound_seconds", "lock", lock), greatestAge(at));
        assertThat(scrape.value("held_age_upper_bound_seconds", "lock", lock))
                .as("upper bound of " + lock)
                .isGreaterThanOrEqualTo(leastAge(at));
    }

    /** The lower bound is the whole age, but for the time that the sample itself took. */
    void assertProven(Scrape scrape, String lock) {
        assertNotExaggerated(scrape, lock);
        assertThat(scrape.value("held_age_lower_bound_seconds", "lock", lock))
                .as("lower bound of " + lock)
                .isGreaterThan(leastAge(scrape.value(SAMPLED_AT)) - scrape.value("sample_duration_seconds") - 0.25);
    }
}
