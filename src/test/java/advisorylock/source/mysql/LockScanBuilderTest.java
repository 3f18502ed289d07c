package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import advisorylock.lock.Mode;
import com.mysql.cj.protocol.a.result.ByteArrayRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LockScanBuilderTest {
    private static RawRow row(Object... cells) {
        byte[][] bytes = Stream.of(cells)
                .map(cell -> cell == null ? null : cell.toString().getBytes(UTF_8))
                .toArray(byte[][]::new);
        return new RawRow(new ByteArrayRow(bytes, null));
    }

    private static RawRow granted(long thread, long order, String name) {
        return row(thread, order, name, "GRANTED", null, "EXCLUSIVE");
    }

    private static LockScan scan(Key.Form form, int maxLocks, List<RawRow> rows) {
        LockScanBuilder builder = new LockScanBuilder(form, maxLocks, 0, List::of);
        rows.forEach(builder::add);
        return builder.build(Map.of());
    }

    private static List<String> describe(LockScan scan) {
        List<String> locks = new ArrayList<>();
        scan.held()
                .forEach((holder, held) -> held.locks()
                        .forEach(lock ->
                                locks.add(holder.thread() + " " + lock.key().name() + " " + lock.order())));
        return locks;
    }

    @Test
    void ofRowsThatCannotBothBeTrueOneIsKept() {
        LockScan scan = scan(
                Key.Form.FOLDED_NAME,
                100,
                List.of(
                        granted(1, 5, "handed over"),
                        granted(1, 9, "retaken"),
                        granted(2, 3, "handed over"),
                        granted(1, 7, "retaken"),
                        granted(3, 4, "released"),
                        row(3, 6, "released", "PENDING", null, "EXCLUSIVE"),
                        row(4, 2, "just granted", "PENDING", null, "EXCLUSIVE"),
                        granted(4, 2, "just granted")));

        assertThat(describe(scan)).containsExactly("1 retaken 9", "2 handed over 3", "4 just granted 2");
        assertThat(scan.pending()).containsOnlyKeys(3L);
    }

    @Test
    void namesThatMariadbShowsAlikeStayApart() {
        String cut = "é".repeat(Key.SHOWN_CHARACTERS);
        List<RawRow> rows = List.of(
                row(1, 5, cut, "GRANTED", null, 101),
                row(1, 5, cut, "GRANTED", null, 102),
                row(1, 5, "????", "GRANTED", null, 103),
                row(2, 5, "????", "GRANTED", null, 104));

        assertThat(describe(scan(Key.Form.CUT_NAME, 100, rows))).hasSize(4);
    }

    @Test
    void aServiceLockThatIsTakenOverAndOverIsOneLock() {
        List<RawRow> rows = IntStream.range(0, 5_000)
                .mapToObj(i -> row(1, 9_000 - i, "b/c", "GRANTED", "a", "SHARED"))
                .toList();

        LockScan scan = scan(Key.Form.FOLDED_NAME, 10, rows);

        assertThat(scan.isTruncated()).isFalse();
        assertThat(scan.held().get(new Holder(1, Mode.SHARED, Key.Form.SERVICE)).locks())
                .containsExactly(new Acquisition(Key.service("a", "b/c"), 4_001, 0));
    }

    @Test
    void inAnySequenceOfRowsEachHolderKeepsItsOldestKeysAndAnExactCount() {
        for (int seed = 0; seed < 40; seed++) {
            Random random = new Random(seed);
            int limit = 1 + random.nextInt(random.nextBoolean() ? 30 : 3_000);
            Map<Long, List<Long>> ordersByThread = new HashMap<>();
            List<RawRow> rows = new ArrayList<>();
            for (long thread = 1L + random.nextInt(20); thread > 0; thread--) {
                List<Long> orders = random.longs(1 + random.nextInt(random.nextInt(4) == 0 ? 3_000 : 10), 1, 200)
                        .sorted()
                        .boxed()
                        .toList();
                ordersByThread.put(thread, orders);
                for (long order : orders) {
                    rows.add(granted(thread, order, "job" + rows.size()));
                }
            }
            Collections.shuffle(rows, random);

            LockScan scan = scan(Key.Form.FOLDED_NAME, limit, rows);

            int share = scan.held().values().stream()
                    .mapToInt(held -> held.locks().size())
                    .max()
                    .orElseThrow();
            assertThat(scan.held()).hasSameSizeAs(ordersByThread);
            assertThat(scan.isTruncated()).isEqualTo(rows.size() > Math.max(limit, ordersByThread.size()));
            assertThat(describe(scan).size())
                    .isBetween(
                            Math.min(rows.size(), limit - ordersByThread.size()),
                            Math.max(limit, ordersByThread.size()));
            scan.held().forEach((holder, held) -> {
                List<Long> orders = ordersByThread.get(holder.thread());
                assertThat(held.locks().size() + held.omitted()).isEqualTo(orders.size());
                assertThat(held.locks().stream()
                                .map(Acquisition::order)
                                .sorted()
                                .toList())
                        .isEqualTo(orders.subList(0, Math.min(share, orders.size())));
            });
        }
    }
}
