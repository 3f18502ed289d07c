package advisorylock.track;

/** A hold's three ages, with {@code lower <= observed <= upper}. The upper may be {@link Evidence#UNBOUNDED}. */
public record Ages(long lower, long observed, long upper) {}
