package advisorylock.report;

import advisorylock.lock.Mode;
import advisorylock.lock.Session;

/** A request for an advisory lock, and the verdict on it. */
public record Waiter(Session session, Mode mode, long age, boolean overdue) {}
