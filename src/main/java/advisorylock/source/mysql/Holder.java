package advisorylock.source.mysql;

import advisorylock.lock.Key;
import advisorylock.lock.Mode;

/** A session, by its thread id in the Performance Schema, as the holder of keys of one form in one mode. */
record Holder(long thread, Mode mode, Key.Form form) {}
