package io.klaimflow.lang.eval;

import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The functions that give numbers. */
final class NumberFunctions {
    private static final Pattern DECIMAL = Pattern.compile("[+-]?+(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?+\\d++)?+");

    private NumberFunctions() {}

    static Value number(Arguments call) {
        String text = call.string(0).strip();
        if (!DECIMAL.matcher(text).matches()) {
            throw call.wrong(0, "the text of a decimal number");
        }
        return Value.Num.parse(text);
    }

    static Value abs(Arguments call) {
        return new Value.Num(call.number(0).abs());
    }

    static Value floor(Arguments call) {
        return new Value.Num(call.number(0).setScale(0, RoundingMode.FLOOR));
    }

    static Value ceil(Arguments call) {
        return new Value.Num(call.number(0).setScale(0, RoundingMode.CEILING));
    }

    static Value round(Arguments call) {
        BigDecimal number = call.number(0);
        // More places than the number has change nothing, and fewer than any number has all give zero.
        int places = Math.max(-Limits.MAX_DIGITS - 1, Math.min(number.scale(), call.saturated(1)));
        return new Value.Num(number.setScale(places, RoundingMode.HALF_UP));
    }

    static Value sum(Arguments call) {
        // Numbers of one scale are added first: one very long fraction would otherwise make every addition rescale.
        Map<Integer, BigDecimal> byScale = new HashMap<>();
        for (Value item : call.list(0)) {
            if (!(item instanceof Value.Num number)) {
                throw call.wrong(0, "a list of numbers");
            }
            byScale.merge(number.value().scale(), number.value(), BigDecimal::add);
        }
        return new Value.Num(byScale.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add));
    }

    static Value range(Arguments call) {
        BigDecimal from = call.whole(0);
        BigDecimal count = call.whole(1).subtract(from).max(BigDecimal.ZERO);
        return Value.Seq.range(
                from, count.min(BigDecimal.valueOf(Limits.MAX_VALUE_BYTES)).intValue());
    }
}
