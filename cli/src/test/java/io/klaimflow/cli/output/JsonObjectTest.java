package io.klaimflow.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JsonObjectTest {
    @Test
    void fieldsKeepTheirOrderAndNumbersTheirDigits() {
        JsonObject object = new JsonObject()
                .add("z", Long.MAX_VALUE)
                .add("a", null)
                .add("list", List.of(1, true, new JsonObject()))
                .add("map", Map.of("x", Json.parse("[1e21,0.1234567890123456789012]")));

        assertThat(object)
                .hasToString("{\"z\":9223372036854775807,\"a\":null,\"list\":[1,true,{}],"
                        + "\"map\":{\"x\":[1000000000000000000000,0.1234567890123456789012]}}");
    }

    @Test
    void everyCharacterIsEscapedAsInATuple() {
        StringBuilder all = new StringBuilder();
        for (int c = 0; c <= Character.MAX_VALUE; c++) {
            all.append((char) c);
        }

        assertThat(new JsonObject().add("s", all.toString()))
                .hasToString("{\"s\":" + Printable.line(Json.quote(all.toString())) + "}");
    }
}
