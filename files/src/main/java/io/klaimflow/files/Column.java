package io.klaimflow.files;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;

/** Turns the cells of one column into values. */
record Column(String name, ColumnType type, NumberStyle notation) {
    static String label(String name) {
        return name.matches("[\\p{L}\\p{N}_]{1,40}") ? name : Cells.excerpt(name);
    }

    /** The name as messages show it. */
    String label() {
        return label(name);
    }

    Value read(String text, boolean raw) {
        return switch (type) {
            case AUTO, STRING -> new Value.Str(raw ? text : Cells.unguard(text));
            case NUMBER, INT -> number(text);
            case BOOL -> bool(text);
            case JSON -> Json.parse(text);
        };
    }

    private Value number(String text) {
        // Leading zeros and plus signs prevent inferring a number, but are accepted when --types asks for one.
        String digits = notation.fits(text) ? text : text.replaceFirst("^(?:\\+(?=\\d)|(-))?(?:0(?=\\d))*+", "$1");
        if (!notation.fits(digits)) {
            boolean otherwise = NumberStyle.POINT.fits(text) || NumberStyle.COMMA.fits(text);
            throw new Failure(
                    Cells.excerpt(text) + " is not a number" + (otherwise ? " without the right --decimal" : ""));
        }
        Value.Num number = Value.Num.parse(notation.plain(digits));
        if (type == ColumnType.INT && !number.isInt()) {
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
