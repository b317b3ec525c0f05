package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.eval.Builtin;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExpressionsTest {
    static Stream<String> rows() {
        return Programs.rows("expressions.txt");
    }

    @ParameterizedTest
    @MethodSource("rows")
    void evaluates(String row) {
        String[] sides = row.split(" =[>!] ", 2);
        if (row.contains(" => ")) {
            assertThat(Json.write(Programs.evaluate(sides[0]))).as(row).isEqualTo(sides[1]);
        } else {
            assertThatThrownBy(() -> Programs.evaluate(sides[0]), "%s", row)
                    .isInstanceOf(Failure.class)
                    .hasMessageContaining(sides[1]);
        }
    }

    @Test
    void everyFunctionHasARow() {
        assertThat(Builtin.names()).allMatch(name -> rows().anyMatch(row -> row.contains(name + "(")));
    }

    @Test
    void anyArgumentsGiveAValueOrAFailure() {
        List<String> samples =
                List.of("null", "true", "-1", "0.5", "1e30", "\"\"", "\"😀(\"", "[]", "[1, \"a\"]", "{x: 1}");
        Random random = new Random(1);
        for (String name : new TreeSet<>(Builtin.names())) {
            for (int round = 0; round < 60; round++) {
                String call = Objects.requireNonNull(Builtin.named(name)).parameters().stream()
                        .map(parameter -> samples.get(random.nextInt(samples.size())))
                        .collect(Collectors.joining(", ", name + "(", ")"));
                try {
                    Value result = Programs.evaluate(call);
                    assertThat(Json.parse(Json.write(result))).as(call).isEqualTo(result);
                } catch (Failure failure) {
                    assertThat(failure.reason())
                            .as(call)
                            .containsAnyOf("`" + name + "` needs", "limit of", "regular expression");
                }
            }
        }
    }
}
