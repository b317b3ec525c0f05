package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.eval.Builtin;
import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The table of functions in docs/language.md. */
class ReferencePageTest {
    private static final Pattern CODE = Pattern.compile("`([^`]+)`");
    private static final String TABLE =
            Programs.read(Programs.ROOT.resolve("docs/language.md")).split("### Functions|\nOnce an effect", -1)[1];

    private static List<Value> values(String cell) {
        return CODE.matcher(cell)
                .results()
                .map(code -> Programs.evaluate(code.group(1)))
                .toList();
    }

    @Test
    void showsEveryFunction() {
        assertThat(Builtin.names()).allSatisfy(name -> assertThat(TABLE).contains("`" + name + "("));
    }

    @Test
    void eachExampleGivesWhatItShows() {
        assertThat(TABLE.lines()
                        .map(row -> row.split("\\|", -1))
                        .filter(cells -> cells.length > 2 && cells[2].contains("`")))
                .hasSizeGreaterThan(15)
                .allSatisfy(cells -> assertThat(values(cells[1])).isEqualTo(values(cells[2])));
    }
}
