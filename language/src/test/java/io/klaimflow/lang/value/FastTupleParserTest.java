package io.klaimflow.lang.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class FastTupleParserTest {
    private static final List<String> FIELDS = List.of(
            "0",
            "-0",
            "7",
            "-42",
            "007",
            "-",
            "",
            "999999999999999999",
            "-999999999999999999",
            "9999999999999999999",
            "1.0",
            "1e3",
            "null",
            "[1]",
            "\"\"",
            "\"a, b]\"",
            "\"\177\"",
            "\"é\"",
            "\"\\n\"",
            "\"\\\"\"",
            "\"\t\"",
            " \"x\"");
    private static final String DAMAGE = "[]\",\\ -0.e\0";

    private static List<Value> read(String text) {
        byte[] amidOthers = ("[1" + text + "\"]").getBytes(StandardCharsets.UTF_8);
        return FastTupleParser.read(amidOthers, 2, amidOthers.length - 4);
    }

    @Test
    void itReadsWhatBothDatabasesWrite() {
        assertThat(List.of(read("[\"key\",-12]"), read("[\"key\", -12]")))
                .containsOnly(List.of(new Value.Str("key"), Value.Num.of(-12)));
    }

    @Test
    void whateverItReadsTheParserReadsAlike() {
        Random random = new Random(1);
        int accepted = 0;
        for (int i = 0; i < 100_000; i++) {
            StringBuilder text = new StringBuilder(random.ints(random.nextInt(4), 0, FIELDS.size())
                    .mapToObj(FIELDS::get)
                    .collect(Collectors.joining(",", "[", "]")));
            if (random.nextBoolean()) {
                text.insert(random.nextInt(text.length() + 1), DAMAGE.charAt(random.nextInt(DAMAGE.length())));
            }
            if (random.nextInt(4) == 0) {
                text.deleteCharAt(random.nextInt(text.length()));
            }
            List<Value> tuple = read(text.toString());
            if (tuple != null) {
                accepted++;
                assertThat(tuple).as("%s", text).isEqualTo(Json.parseTuple(text.toString()));
            }
        }
        assertThat(accepted).isGreaterThan(5000);
    }
}
