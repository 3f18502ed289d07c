package advisorylock.source.mysql;

import java.util.OptionalLong;

/**
 * The Performance Schema's timer: unsigned picoseconds since the server started, which pass 2^63 after 106 days and
 * wrap after 213. Differences modulo 2^64 are right across both.
 */
final class EventTimer {
    private EventTimer() {}

    static long parse(String picoseconds) {
        return Long.parseUnsignedLong(picoseconds);
    }

    /** Empty if it would be negative, which means a later moment, a step of the clock, or over 106 days. */
    static OptionalLong nanosBetween(long from, long to) {
        long picoseconds = to - from;
        return picoseconds < 0 ? OptionalLong.empty() : OptionalLong.of(picoseconds / 1000);
    }
}
