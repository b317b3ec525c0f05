package io.klaimflow.files;

/**
 * The row that names a table's columns, and so says how many cells the other rows have.
 *
 * @param width leaves out the nameless columns at the end, which spreadsheets add, unless --skip chose the row
 */
record Header(Row row, int width) {
    String name(int column) {
        return column < row.cells().size() ? row.cells().get(column).text() : "";
    }

    /** @throws BadInput if the row has cells too many or too few */
    void check(Row data, CsvDialect dialect, boolean nearTheTop) {
        boolean wider = data.filledWidth() > width;
        if (!wider && data.cells().size() >= width) {
            return;
        }
        int cells = wider ? data.filledWidth() : data.cells().size();
        String reason = "it has " + cells + (cells == 1 ? " cell" : " cells") + ", but the header on line " + row.line()
                + " names " + width + " (read with --delimiter " + dialect.spelling() + ")";
        if (wider && nearTheTop) {
            reason += "\nIf this line is the header, below a title, use --skip " + (data.line() - 1) + ".";
        } else if (nearTheTop) {
            reason += "\nIf a title is above the header, leave its lines out with --skip.";
        }
        if (wider && cells <= row.cells().size()) {
            reason += "\nIf the header is right and some columns have no name, use --skip " + (row.line() - 1) + ".";
        }
        throw new BadInput(data.line(), reason);
    }
}
