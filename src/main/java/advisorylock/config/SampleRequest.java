package advisorylock.config;

import advisorylock.lock.Session;
import advisorylock.rule.Rules;
import java.time.Duration;
import java.util.List;

/**
 * What one sample is to fetch.
 *
 * @param maxLocks the most keys to fetch: {@code sampling.max-locks}, or less when memory is short
 * @param findRefusals false while no hold could have pollers, which spares the server the search
 * @param watched holders of which the sample is to say whether they are still connected; mostly none
 */
public record SampleRequest(Duration timeout, int maxLocks, Rules rules, boolean findRefusals, List<Session> watched) {
    /** The server gives up a little before the exporter does, which spares the connection. */
    public long serverTimeoutMillis() {
        return timeout.toMillis() * 9 / 10;
    }
}
