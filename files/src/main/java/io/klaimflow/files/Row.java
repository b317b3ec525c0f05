package io.klaimflow.files;

import java.util.List;

/** @param line where the row starts in its file */
record Row(long line, List<Cell> cells) {
    record Cell(String text, boolean quoted) {}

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
}
