package advisorylock.cli;

import advisorylock.lock.Text;
import java.io.PrintWriter;

/** Standard output and standard error. Control characters in what is printed become visible escapes. */
record Terminal(PrintWriter out, PrintWriter err) {
    void print(TerminalText page) {
        out.print(page);
        out.flush();
    }

    void print(String lines) {
        TerminalText page = new TerminalText();
        lines.lines().forEach(line -> page.line(0, line));
        print(page);
    }

    void warn(String line) {
        err.println(Text.printable(line));
    }
}
