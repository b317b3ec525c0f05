package io.klaimflow.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TupleTest {
    @Test
    void fieldsArePlainValuesInOneSpelling() {
        Tuple tuple = Tuple.of("a", 1.50, 100L, true, null, List.of(1), Map.of("k", new BigDecimal("2.0")));

        assertThat(tuple).hasToString("[\"a\",1.5,100,true,null,[1],{\"k\":2}]").isEqualTo(Tuple.from(tuple.fields()));
        assertThat(tuple.string(0)).isEqualTo("a");
        assertThat(tuple.number(2)).isEqualTo(new BigDecimal("100"));
        assertThat(tuple.bool(3)).isTrue();
        assertThat(tuple.get(4)).isNull();
        assertThat(tuple.list(5)).containsExactly(BigDecimal.ONE);
        assertThat(tuple.object(6)).containsExactly(Map.entry("k", new BigDecimal("2")));
        assertThat(Tuple.of((Object[]) null)).hasToString("[null]");
        assertThatThrownBy(() -> tuple.string(4))
                .isInstanceOf(ClassCastException.class)
                .hasMessage("field 4 is null, not a String");
    }

    @Test
    void nothingChangesIt() {
        List<Object> inner = new ArrayList<>(List.of("a"));
        Tuple tuple = Tuple.of(1, inner);
        inner.clear();

        assertThatThrownBy(() -> tuple.list(1).clear()).isInstanceOf(UnsupportedOperationException.class);
        assertThat(tuple).hasToString("[1,[\"a\"]]");
    }

    @Test
    void whatIsNoValueIsRefused() {
        List<Object> endless = new ArrayList<>();
        endless.add(endless);

        assertRefused(List.of(), "at least one field");
        assertRefused(List.of(Instant.EPOCH), "not a java.time.Instant");
        assertRefused(List.of(Double.NaN), "not a finite number");
        assertRefused(List.of(Map.of(1, 2)), "must be strings");
        assertRefused(List.of(Map.of("a\0", 2)), "NUL");
        assertRefused(List.of("\ud800"), "half a surrogate pair");
        assertRefused(endless, "deeper than");
    }

    private static void assertRefused(List<?> fields, String message) {
        assertThatThrownBy(() -> Tuple.from(fields))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }
}
