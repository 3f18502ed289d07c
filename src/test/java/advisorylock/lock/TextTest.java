package advisorylock.lock;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextTest {

    @ParameterizedTest
    @ValueSource(strings = {"", "plain", "App\\Jobs\\\"x\"", "größe 😀"})
    void printableTextIsItsOwnLabel(String text) {
        assertThat(Text.label(text)).isEqualTo(text);
    }

    @Test
    void textsThatHadToBeAlteredStayApart() {
        List<String> texts = List.of(
                "a\n",
                "a\r",
                "a\0",
                "a\uD800",
                "a\uDC00",
                "a\uFFFD",
                "a\u202E",
                Text.label("a\n"),
                "x".repeat(300) + 1,
                "x".repeat(300) + 2);
        assertThat(texts.stream().map(Text::label))
                .doesNotHaveDuplicates()
                .allSatisfy(label -> assertThat(label).hasSizeLessThan(220).isEqualTo(Text.printable(label)));
    }

    @Test
    void terminalEscapesAreSpeltOut() {
        assertThat(Text.printable("a\u001b[2J\nb")).isEqualTo("a\\u001b[2J\\nb");
    }
}
