package io.klaimflow.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The formats without a store. {@code FilesTest} in the module {@code cli} tries them through the commands. */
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
    void writtenCsvReadsBackAsTheSameTuples() {
        assertThat(all(csv(CsvTupleWriter.of(TUPLES, ',', false), false).open()))
                .isEqualTo(TUPLES);
    }

    @Test
    void theDelimiterAndTheTypesAreInferred() {
        CsvFile file = csv("id;zip;price;paid\n1;00123;0,10;TRUE\n2;10115;1.234,5;\n", true);

        assertThat(file.layout()).isEqualTo("id:number, zip:string, price:number, paid:bool");
    }

    @Test
    void badInputNamesItsLine() {
        BadInput fault = catchThrowableOfType(BadInput.class, () -> csv("a,b\n1,2\n3\n", true));

        assertThat(fault.describe("in.csv")).startsWith("in.csv, line 3: it has 1 cell");
    }

    private static TextSource text(String text) {
        return new TextSource(
                () -> new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)), StandardCharsets.UTF_8);
    }

    private static CsvFile csv(String text, boolean header) {
        return new CsvFile(text(text), new CsvOptions(header, null, null, null, List.of(), Map.of(), false), false);
    }

    private static List<List<Value>> all(TupleReader reader) {
        return Stream.generate(reader::read).takeWhile(Objects::nonNull).toList();
    }
}
