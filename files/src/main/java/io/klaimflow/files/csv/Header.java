package io.klaimflow.files.csv;

import io.klaimflow.files.BadInput;

/**
 * The row that names a table's columns, and so says how many cells the other rows have.
 *
 * @param nameless whether columns other than the first may have cells but no name, as they may once --skip chose the row
 */
record Header(Row row, boolean nameless) {
    String name(int column) {
        return Cells.unguard(row.text(column));
    }

    /** @throws BadInput if the row has cells too many or too few */
    void check(Row data, CsvDialect dialect, boolean nearTheTop) {
        int width = nameless ? row.cells().size() : row.filledWidth();
        boolean wider = data.filledWidth() > width;
        if (!wider && data.cells().size() >= row.filledWidth()) {
            checkNames(data, nearTheTop);
            return;
        }
        int cells = wider ? data.filledWidth() : data.cells().size();
        String reason = "it has " + cells + (cells == 1 ? " cell" : " cells") + ", but the header on line " + row.line()
                + " names " + row.filledWidth() + " (read with --delimiter " + dialect.spelling() + ")";
        if (wider && nearTheTop) {
            reason += titleHint(data);
        } else if (nearTheTop) {
            reason += "\nIf a title is above the header, leave its lines out with --skip.";
        }
        if (wider && cells <= row.cells().size()) {
            reason += namelessHint();
        } else if (wider && width == 1 && dialect.delimiter() == ',') {
            reason += "\nIf the file has one column, with commas in its cells, use --delimiter ';'.";
        } else if (!wider) {
            reason += "\nIf this line is no data, use --drop-lines " + data.line() + ".";
        }
        throw new BadInput(data.line(), reason);
    }

    /** A row of group names has gaps too, and the true header is then below it. An index in front often has no name. */
    private void checkNames(Row data, boolean nearTheTop) {
        for (int i = 1; !nameless && i < data.cells().size(); i++) {
            if (row.text(i).isEmpty() && !data.text(i).isEmpty()) {
                throw new BadInput(
                        data.line(),
                        "it has a cell in column " + (i + 1) + ", which the header on line " + row.line()
                                + " does not name" + (nearTheTop ? titleHint(data) : "") + namelessHint());
            }
        }
    }

    private static String titleHint(Row data) {
        return "\nIf this line is the header, below a title, use --skip " + (data.line() - 1) + ".";
    }

    private String namelessHint() {
        return "\nIf the header is right and some columns have no name, use --skip " + (row.line() - 1) + ".";
    }
}
