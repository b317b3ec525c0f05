package io.klaimflow.files.csv;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;

/**
 * Turns the cells of one column into values.
 *
 * @param index of the cell in its row
 * @param inherited whether the type is that of the space's column
 */
record FieldReader(int index, Column column, NumberStyle notation, boolean inherited) {
    Value read(String text, boolean raw) {
        return switch (column.type()) {
            case AUTO, STRING -> new Value.Str(raw ? text : Cells.unguard(text));
            case NUMBER, INT -> number(text);
            case BOOL -> bool(text);
            case JSON -> Json.parse(text);
        };
    }

    private Value number(String text) {
        Amount amount = Amount.parse(text);
        if (amount == null) {
            throw new Failure(Cells.excerpt(text) + " is not a number; if it stands for no value, name it in --null");
        }
        if (!amount.fits(notation)) {
            throw new Failure(Cells.excerpt(text) + " is not a number with --decimal " + notation);
        }
        Value.Num number = Value.Num.parse(amount.plain(notation));
        if (column.type() == ColumnType.INT && !number.isInt()) {
            throw new Failure(Cells.excerpt(text) + " is not a whole number");
        }
        return number;
    }

    private static Value bool(String text) {
        if (!Cells.isBool(text)) {
            throw new Failure(Cells.excerpt(text) + " is neither true nor false");
        }
        return Value.Bool.of(text.equalsIgnoreCase("true"));
    }
}
