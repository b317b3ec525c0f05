package io.klaimflow.benchmark;

import java.math.BigDecimal;

/** What a target asks of its measure. */
record Bound(Relation relation, double limit) {
    enum Relation {
        AT_LEAST("at least"),
        AT_MOST("at most"),
        UNDER("under");

        final String words;

        Relation(String words) {
            this.words = words;
        }
    }

    static Bound atLeast(double limit) {
        return new Bound(Relation.AT_LEAST, limit);
    }

    static Bound atMost(double limit) {
        return new Bound(Relation.AT_MOST, limit);
    }

    static Bound under(double limit) {
        return new Bound(Relation.UNDER, limit);
    }

    boolean isMetBy(double value) {
        return switch (relation) {
            case AT_LEAST -> value >= limit;
            case AT_MOST -> value <= limit;
            case UNDER -> value < limit;
        };
    }

    String show(String unit) {
        return relation.words + " "
                + BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString() + unit;
    }
}
