package io.klaimflow.files.csv;

import java.util.List;
import java.util.Set;

/**
 * @param line where the row starts in its file
 * @param apart whether an empty row is right above it
 */
record Row(long line, List<Cell> cells, boolean apart) {
    record Cell(String text, boolean quoted) {}

    /** Is empty beyond the row's end. */
    String text(int column) {
        return column < cells.size() ? cells.get(column).text() : "";
    }

    /** The texts of the cells that are not empty. */
    List<String> texts() {
        return cells.stream().map(Cell::text).filter(text -> !text.isEmpty()).toList();
    }

    /** The number of cells, less the empty ones at the end. */
    int filledWidth() {
        int width = cells.size();
        while (width > 0 && cells.get(width - 1).text().isEmpty()) {
            width--;
        }
        return width;
    }

    boolean isEmpty() {
        return filledWidth() == 0;
    }

    /** Empties the cells that have one of these texts. */
    Row without(Set<String> nulls) {
        return nulls.isEmpty()
                ? this
                : new Row(
                        line,
                        cells.stream()
                                .map(cell -> nulls.contains(cell.text()) ? new Cell("", false) : cell)
                                .toList(),
                        apart);
    }
}
