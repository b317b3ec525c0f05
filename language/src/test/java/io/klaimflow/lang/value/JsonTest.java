package io.klaimflow.lang.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            [ 1.0, 1e2, -0, -0.0e5, 1.2300, 1E-7, 120e-1 ]; [1,100,0,0,1.23,0.0000001,12]
            [999999999999999999, 9223372036854775808, -9223372036854775809]; [999999999999999999,9223372036854775808,-9223372036854775809]
            {"b": 1, "😀": 2, "ｚ": 3, "a": {"d": null, "c": true}}; {"a":{"c":true,"d":null},"b":1,"ｚ":3,"😀":2}
            {"a": 1, "a": 2}; {"a":2}
            ["\\u0041\\/\\u00e9\\u000a\\u001F\\"\\\\"]; ["A/é\\n\\u001f\\"\\\\"]
            """)
    void equalValuesHaveOneSpelling(String written, String canonical) {
        assertThat(Json.write(Json.parse(written))).isEqualTo(canonical);
        assertThat(Json.parse(written)).isEqualTo(Json.parse(canonical)).hasSameHashCodeAs(Json.parse(canonical));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ''; must be a JSON array
            {"a": 1}; must be a JSON array
            []; at least one field
            [1,]; not valid JSON at column 4
            [1; not valid JSON
            [01]; not valid JSON
            [NaN]; not valid JSON
            [1] [2]; more text follows
            ["\\u0000"]; may not hold NUL
            [{"\\ud83d": 1}]; half a surrogate pair
            """)
    void refusesATuple(String json, String reason) {
        assertThatThrownBy(() -> Json.parseTuple(json))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(reason);
    }

    @Test
    void readsOnlyWellFormedUtf8() {
        byte[] bytes = "x[\"é\"]x".getBytes(StandardCharsets.UTF_8);
        assertThat(Json.parseTuple(bytes, 1, 6)).containsExactly(new Value.Str("é"));
        bytes[4] = 'e';
        assertThatThrownBy(() -> Json.parseTuple(bytes, 1, 6)).hasMessage("not valid UTF-8");
    }

    @Test
    void storedStateIsLimitedByValueAndNotAsAWhole() {
        String large = '"' + "x".repeat(5 << 20) + '"';
        assertThat(Json.parseRow("[" + large + "," + large + "]")).hasSize(2);
        assertThat(Json.parseFields("{\"a\":" + large + ",\"b\":" + large + "}").keySet())
                .containsExactly("a", "b");
    }

    @Test
    void aNumberHasOneFormHoweverManyZerosItHas() {
        Random random = new Random(1);
        for (int round = 0; round < 3_000; round++) {
            BigInteger digits = new BigInteger(1 + random.nextInt(200), random)
                    .shiftLeft(random.nextInt(70))
                    .multiply(BigInteger.TEN.pow(random.nextInt(150)));
            BigDecimal number =
                    new BigDecimal(random.nextBoolean() ? digits : digits.negate(), random.nextInt(220) - 20);
            String plain = number.stripTrailingZeros().toPlainString();
            Value.Num value = new Value.Num(number);
            assertThat(value.value()).isEqualTo(new BigDecimal(plain));
            assertThat(Json.write(value)).isEqualTo(plain).hasSize((int) value.weight());
        }
    }

    @Test
    void anExcerptIsShortAndSplitsNoCharacter() {
        assertThat(Json.excerpt(new Value.Str("😀".repeat(100)))).isEqualTo("\"" + "😀".repeat(39) + "...");
    }
}
