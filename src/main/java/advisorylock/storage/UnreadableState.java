package advisorylock.storage;

import java.io.IOException;

/** Bytes that are not a state which this version can read. The message says why, and quotes none of them. */
public final class UnreadableState extends IOException {
    UnreadableState(String message) {
        super(message);
    }
}
