package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.lock.Acquisition;
import advisorylock.lock.Key;
import advisorylock.lock.PackedList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PackedNamesTest {
    private final Random random = new Random(8);

    private PackedNames randomNames(Key.Form form) {
        List<byte[]> names = Stream.generate(() -> (form == Key.Form.SERVICE ? "space\0" : "")
                        + List.of("job:", "nächt", "").get(random.nextInt(3))
                        + random.nextInt(3))
                .limit(1 + random.nextInt(8))
                .map(name -> name.getBytes(UTF_8))
                .toList();
        PackedNames packed = new PackedNames(
                form, names.size(), names.stream().mapToInt(name -> name.length).sum());
        names.forEach(name -> packed.append(name, 0, name.length, random.nextInt(3), random.nextInt(2)));
        return packed;
    }

    @Test
    void packedNamesBehaveLikeTheListsThatTheyStandFor() {
        for (int round = 0; round < 2000; round++) {
            Key.Form form = List.of(Key.Form.FOLDED_NAME, Key.Form.CUT_NAME, Key.Form.SERVICE)
                    .get(round % 3);
            PackedNames first = randomNames(form);
            PackedNames second = randomNames(form);
            List<Acquisition> plain = new ArrayList<>(first);
            BitSet positions = BitSet.valueOf(new long[] {random.nextInt(1 << first.size())});
            int index = random.nextInt(first.size());
            assertThat(PackedList.select(first, positions))
                    .isInstanceOf(PackedNames.class)
                    .isEqualTo(PackedList.select(plain, positions));
            assertThat(PackedList.concat(first, second))
                    .isInstanceOf(PackedNames.class)
                    .isEqualTo(PackedList.concat(plain, second));
            assertThat(PackedList.keyHash(first, index))
                    .isEqualTo(plain.get(index).key().hashCode());
            assertThat(PackedList.areEqual(first, index, second, 0))
                    .isEqualTo(plain.get(index).equals(second.get(0)));
            assertThat(PackedList.newest(first)).isEqualTo(PackedList.newest(plain));
        }
    }
}
