package io.klaimflow.cli.output;

import io.klaimflow.lang.value.Terminals;
import java.util.ArrayList;
import java.util.List;

/** Lines cells up in columns. Nothing is cut off: a very wide cell pushes the rest of its own row aside. */
public final class TextTable {
    private static final int MAX_PADDED_WIDTH = 48;

    private final List<List<Cell>> rows = new ArrayList<>();
    private final List<Integer> widths = new ArrayList<>();

    public record Cell(String text, boolean alignRight) {}

    /** Numbers align to the right, unless they come as a {@link Cell} that says otherwise. */
    public void add(Object... cells) {
        List<Cell> row = new ArrayList<>();
        for (Object content : cells) {
            Cell cell = content instanceof Cell given ? given : new Cell(content.toString(), content instanceof Number);
            String text = Printable.line(cell.text());
            if (row.size() == widths.size()) {
                widths.add(0);
            }
            widths.set(row.size(), Math.max(widths.get(row.size()), Math.min(Terminals.width(text), MAX_PADDED_WIDTH)));
            row.add(new Cell(text, cell.alignRight()));
        }
        rows.add(row);
    }

    /** The heading of a column of numbers. */
    public static Cell right(String text) {
        return new Cell(text, true);
    }

    /** Gives and forgets the rows so far. Later rows keep these columns, unless they need wider ones. */
    public String take() {
        StringBuilder text = new StringBuilder();
        for (List<Cell> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < row.size(); i++) {
                Cell cell = row.get(i);
                String padding = " ".repeat(Math.max(0, widths.get(i) - Terminals.width(cell.text())));
                line.append(cell.alignRight() ? padding + cell.text() : cell.text() + padding)
                        .append("  ");
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        rows.clear();
        return text.toString();
    }
}
