package advisorylock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import advisorylock.lock.Text;
import java.io.PrintWriter;

/** Standard output and standard error. Control characters in what is printed become visible escapes. */
final class Terminal {
    static final PrintWriter OUT = new PrintWriter(System.out, true, UTF_8);
    static final PrintWriter ERR = new PrintWriter(System.err, true, UTF_8);

    private Terminal() {}

    static void print(TerminalText page) {
        OUT.print(page);
        OUT.flush();
    }

    static void print(String lines) {
        TerminalText page = new TerminalText();
        lines.lines().forEach(line -> page.line(0, line));
        print(page);
    }

    static void warn(String line) {
        ERR.println(Text.printable(line));
    }
}
