package advisorylock.rule;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * PostgreSQL's {@code hashtext(text)} and {@code hashtextextended(text, 0)}: Bob Jenkins's lookup3, as a little-endian
 * server computes it in a UTF-8 database.
 */
public final class HashText {
    private static final int[] MIX_ROTATIONS = {4, 6, 8, 16, 19, 4};
    private static final int[] FINAL_ROTATIONS = {14, 11, 25, 16, 4, 14, 24};
    private static final int BLOCK_BYTES = 12;

    private HashText() {}

    public static int hash(String text) {
        return (int) extended(text);
    }

    public static long extended(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        ByteBuffer padded = ByteBuffer.wrap(Arrays.copyOf(bytes, bytes.length + BLOCK_BYTES))
                .order(ByteOrder.LITTLE_ENDIAN);
        int[] state = new int[3];
        Arrays.fill(state, 0x9E3779B9 + bytes.length + 3923095);
        for (int block = 0; block < bytes.length / BLOCK_BYTES; block++) {
            for (int word = 0; word < 3; word++) {
                state[word] += padded.getInt();
            }
            for (int round = 0; round < MIX_ROTATIONS.length; round++) {
                int source = (round + 2) % 3;
                state[round % 3] =
                        (state[round % 3] - state[source]) ^ Integer.rotateLeft(state[source], MIX_ROTATIONS[round]);
                state[source] += state[(round + 1) % 3];
            }
        }
        state[0] += padded.getInt();
        state[1] += padded.getInt();
        state[2] += padded.getInt() << 8;
        for (int round = 0; round < FINAL_ROTATIONS.length; round++) {
            int source = state[(round + 1) % 3];
            int target = (round + 2) % 3;
            state[target] = (state[target] ^ source) - Integer.rotateLeft(source, FINAL_ROTATIONS[round]);
        }
        return ((long) state[1] << 32) | Integer.toUnsignedLong(state[2]);
    }
}
