package advisorylock.cli;

import advisorylock.lock.Text;
import java.util.List;

/** Text for a terminal, built line by line. Nothing that is added can move the cursor or start a line of its own. */
final class TerminalText {
    private static final int PROSE_WIDTH = 80;

    /** A longer cell pushes its own row to the right, and leaves the others as they are. */
    private static final int WIDEST_COLUMN = 28;

    private final StringBuilder text = new StringBuilder();

    /** Never broken, so that it can be copied. */
    void line(int indent, String line) {
        text.append(" ".repeat(indent)).append(Text.printable(line)).append('\n');
    }

    void blankLine() {
        text.append('\n');
    }

    /** Sentences, broken at spaces. */
    void prose(int indent, String sentences) {
        StringBuilder line = new StringBuilder();
        for (String word : sentences.split(" ", -1)) {
            if (!line.isEmpty() && indent + line.length() + 1 + word.length() > PROSE_WIDTH) {
                // Only SQL that is meant to be pasted may end a line with a semicolon.
                if (line.charAt(line.length() - 1) != ';') {
                    line(indent, line.toString());
                    line.setLength(0);
                }
            }
            line.append(line.isEmpty() ? "" : " ").append(word);
        }
        line(indent, line.toString());
    }

    void table(List<List<String>> rows) {
        int[] widths = new int[rows.get(0).size()];
        for (List<String> cells : rows) {
            for (int i = 0; i < cells.size() - 1; i++) {
                int width = cells.get(i).length();
                widths[i] = Math.max(widths[i], width > WIDEST_COLUMN ? 0 : width);
            }
        }
        for (List<String> cells : rows) {
            StringBuilder line = new StringBuilder();
            int column = 0;
            for (int i = 0; i < cells.size(); i++) {
                line.append(" ".repeat(Math.max(0, column - line.length())))
                        .append(cells.get(i))
                        .append("  ");
                column += widths[i] + 2;
            }
            line(0, line.toString().stripTrailing());
        }
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
