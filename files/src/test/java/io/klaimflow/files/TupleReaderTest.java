package io.klaimflow.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The JSON formats without a store. {@code FilesTest} in the module {@code cli} tries them through the commands. */
class TupleReaderTest {
    private static final String FIRST = "[1234567890123456789,\"Zoë\",\"00123\",0.1,true]";
    private static final String SECOND = "[2,\"=1+1, \\\"x\\\"\",\"10115\",-1234.5,null]";
    private static final List<List<Value>> TUPLES = List.of(Json.parseTuple(FIRST), Json.parseTuple(SECOND));

    @Test
    void bothJsonFormatsGiveTheSameTuples() {
        assertThat(all(new JsonLinesReader(text(FIRST + "\n\n" + SECOND)))).isEqualTo(TUPLES);
        assertThat(all(new JsonArrayReader(text("[" + FIRST + "," + SECOND + "]"))))
                .isEqualTo(TUPLES);
    }

    @Test
    void oneObjectIsOneTuple() {
        assertThat(all(new JsonArrayReader(text("{\n  \"a\": [1, 2]\n}\n"))))
                .containsExactly(Json.parseTuple("[{\"a\":[1,2]}]"));
    }

    @Test
    void eachKindOfLineEndCountsOnce() {
        assertThat(all(new JsonLinesReader(text(FIRST + "\r" + SECOND + "\r\n"))))
                .isEqualTo(TUPLES);
        BadInput fault = catchThrowableOfType(BadInput.class, () -> all(new JsonLinesReader(text("1\r\n\n2\r3\n["))));

        assertThat(fault.describe("in.jsonl")).startsWith("in.jsonl, line 5: ");
    }

    private static TextSource text(String text) {
        return new TextSource(
                () -> new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)), StandardCharsets.UTF_8);
    }

    private static List<List<Value>> all(TupleReader reader) {
        return Stream.generate(reader::read).takeWhile(Objects::nonNull).toList();
    }
}
