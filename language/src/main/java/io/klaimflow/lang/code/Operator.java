package io.klaimflow.lang.code;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The binary operators. */
public enum Operator {
    OR("or", Level.OR),
    AND("and", Level.AND),
    EQUAL("==", Level.COMPARISON),
    NOT_EQUAL("!=", Level.COMPARISON),
    LESS("<", Level.COMPARISON),
    AT_MOST("<=", Level.COMPARISON),
    GREATER(">", Level.COMPARISON),
    AT_LEAST(">=", Level.COMPARISON),
    PLUS("+", Level.SUM),
    MINUS("-", Level.SUM),
    TIMES("*", Level.PRODUCT),
    DIVIDE("/", Level.PRODUCT),
    REMAINDER("%", Level.PRODUCT);

    /** Operators of one level bind alike, from the left. */
    public enum Level {
        OR,
        AND,
        COMPARISON,
        SUM,
        PRODUCT
    }

    private static final Map<String, Operator> BY_SYMBOL =
            Arrays.stream(values()).collect(Collectors.toMap(Operator::symbol, operator -> operator));

    private final String symbol;
    private final Level level;

    Operator(String symbol, Level level) {
        this.symbol = symbol;
        this.level = level;
    }

    public static @Nullable Operator spelled(String symbol) {
        return BY_SYMBOL.get(symbol);
    }

    public String symbol() {
        return symbol;
    }

    public Level level() {
        return level;
    }
}
