package advisorylock.track;

import advisorylock.lock.DatabaseKey;
import advisorylock.rule.Policy;

/** A waiter whose holder the sample did not show. It is {@code blocking} once it has been overdue for long enough to page. */
public record StrayWaiter(Policy policy, DatabaseKey key, Contender waiter, boolean blocking) {}
