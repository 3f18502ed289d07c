package advisorylock.track;

/** A hold's three ages, with {@code lower <= observed <= upper}. The upper may be {@link Evidence#UNBOUNDED}. */
public record Ages(long lower, long observed, long upper) {
    public Ages max(Ages other) {
        return new Ages(Math.max(lower, other.lower), Math.max(observed, other.observed), Math.max(upper, other.upper));
    }
}
