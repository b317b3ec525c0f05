package io.klaimflow.api;

import static io.klaimflow.api.Formal.ANY;
import static io.klaimflow.api.Formal.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TemplateTest {
    @Test
    void eachFormalAdmitsItsType() {
        List<Tuple> tuples = List.of(
                Tuple.of("s"),
                Tuple.of(1.5),
                Tuple.of(2),
                Tuple.of(true),
                Tuple.of(List.of()),
                Tuple.of(Map.of()),
                Tuple.of((Object) null));

        assertThat(Stream.of(Formal.values())
                        .map(formal -> formal + " "
                                + tuples.stream()
                                        .filter(Template.of(formal)::matches)
                                        .toList()))
                .containsExactly(
                        "ANY " + tuples,
                        "STRING [[\"s\"]]",
                        "NUMBER [[1.5], [2]]",
                        "INT [[2]]",
                        "BOOL [[true]]",
                        "LIST [[[]]]",
                        "OBJECT [[{}]]");
    }

    @Test
    void valuesAreComparedAsAProgramWould() {
        Template template = Template.of(1.0, INT, null);

        assertThat(template).isEqualTo(Template.of(1L, INT, null)).hasToString("(1, INT, null)");
        assertThat(template.matches(Tuple.of(1, 2, null))).isTrue();
        assertThat(template.matches(Tuple.of(1, 2, "null"))).isFalse();
        assertThat(template.matches(Tuple.of(1, 2))).isFalse();
    }

    @Test
    void aFormalStandsOnlyForAWholeField() {
        assertThatIllegalArgumentException().isThrownBy(() -> Template.of(List.of(ANY), 1));
        assertThatIllegalArgumentException().isThrownBy(() -> Tuple.of(ANY));
        assertThatIllegalArgumentException().isThrownBy(Template::of);
    }
}
