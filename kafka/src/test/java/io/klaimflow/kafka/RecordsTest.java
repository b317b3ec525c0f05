package io.klaimflow.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Feed;
import io.klaimflow.runtime.site.SiteSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Here a character stands for one byte, headers are spelled {@code name=value}, and one without a value is only its name. */
class RecordsTest {
    private static KafkaSite site(String settings) {
        Map<String, Value> values = new HashMap<>(Map.of("url", new Value.Str("kafka://one:9092/t")));
        words(settings).forEach(setting -> values.put(setting[0], new Value.Str(setting[1])));
        return KafkaSite.of(new SiteSettings("events", values, ""));
    }

    private static Stream<String[]> words(String text) {
        return Stream.of(text.split(" ")).filter(word -> !word.isEmpty()).map(word -> word.split("=", 2));
    }

    private static byte @Nullable [] bytes(@Nullable String text) {
        return text == null ? null : text.getBytes(ISO_8859_1);
    }

    private static Feed.Entry read(String settings, @Nullable String key, @Nullable String value, String headers) {
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("t", 0, 7, bytes(key), bytes(value));
        words(headers).forEach(header -> record.headers().add(header[0], header.length == 1 ? null : bytes(header[1])));
        return Records.entry(site(settings), record);
    }

    private static String headersOf(ProducerRecord<byte[], byte[]> record) {
        return Stream.of(record.headers().toArray())
                .map(header ->
                        header.key() + (header.value() == null ? "" : "=" + new String(header.value(), ISO_8859_1)))
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                      | k     | {"a":1} | ''            | ["k",{"a":1},{}]
            ''                      | k     |         | a=1           | ["k",null,{"a":"1"}]
            ''                      |       | "null"  | a= b c=Ã© d=ÿ | [null,"null",{"a":"","b":null,"c":"é","d":{"base64":"/w=="}}]
            ''                      | ''    | 1       | a=2 a a=1     | ["",1,{"a":["2",null,"1"]}]
            headers=list            | k     | 1       | b=1 a b=ÿ     | ["k",1,[["b","1"],["a",null],["b",{"base64":"/w=="}]]]
            key=json value=text     | [1,2] | null    | ''            | [[1,2],"null",{}]
            key=json value=text     | "k"   | ''      | ''            | ["k","",{}]
            key=base64 value=base64 | ÿ     | ''      | ''            | ["/w==","",{}]
            key=base64 value=base64 |       |         | ''            | [null,null,{}]
            """)
    void aRecordIsWrittenAsItWasRead(
            String settings, @Nullable String key, @Nullable String value, String headers, String tuple) {
        assertThat(read(settings, key, value, headers)).isEqualTo(new Feed.Tuple(Json.parseTuple(tuple)));

        ProducerRecord<byte[], byte[]> record = Records.record(site(settings), Json.parseTuple(tuple));
        assertThat(record.key()).isEqualTo(bytes(key));
        assertThat(record.value()).isEqualTo(bytes(value));
        assertThat(headersOf(record)).isEqualTo(headers);
    }

    @Test
    void numbersAndBooleansInHeadersAreText() {
        assertThat(headersOf(Records.record(site(""), Json.parseTuple("[null, 1, {\"n\": 1.50, \"b\": true}]"))))
                .isEqualTo("b=true n=1.5");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''           | [1, 1]                             | key must be a string or null, unless its site says key = "json"
            value=text   | ["k", 1]                           | value must be a string or null
            value=base64 | ["k", "a b"]                       | value is not valid base64
            ''           | ["k", 1, null]                     | headers must be an object
            ''           | ["k", 1, [["a"]]]                  | headers must be an object
            ''           | ["k", 1, {"a": {"b": 1}}]          | header's value must be a string
            ''           | ["k", 1, {"a": [[1]]}]             | header's value must be a string
            ''           | ["k", 1, {"a": {"base64": "a b"}}] | not valid base64
            """)
    void whatDoesNotFitIsAFailure(String settings, String tuple, String cause) {
        assertThatThrownBy(() -> Records.record(site(settings), Json.parseTuple(tuple)))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aLongNameCannotBeRepeatedPastTheLimit() {
        String tuple = "[null, 1, {\"" + "n".repeat(1 << 20) + "\": [" + "1,".repeat(10_000) + "1]}]";
        assertThatThrownBy(() -> Records.record(site(""), Json.parseTuple(tuple)))
                .hasMessageContaining("8 MiB");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''       | k    | 1    | \uFFFD=1 | ["k",1]       | a name is not valid UTF-8
            ''       | k    | 1    | a\0b=1   | ["k",1]       | NUL
            """)
    void headersThatNoTupleCanHoldAreLeftOut(
            String settings, String key, String value, String headers, String tuple, String cause) {
        assertThat(read(settings, key, value, headers)).isInstanceOfSatisfying(Feed.Inexact.class, inexact -> {
            assertThat(Json.writeTuple(inexact.fields())).isEqualTo(tuple);
            assertThat(inexact.refused().cause()).contains("offset 7", cause);
        });
    }

    @Test
    void theTextNullReadsLikeATombstone() {
        assertThat(read("", "k", "null", "")).isEqualTo(read("", "k", null, ""));
    }

    @Test
    void aDeadLetterKeepsTheHeaders() {
        assertThat(read("", "k", "{", "b=ÿ a")).isInstanceOfSatisfying(Feed.Garbled.class, garbled -> {
            assertThat(garbled.input())
                    .contains(
                            "\"headers\":[{\"name\":\"b\",\"valueBase64\":\"/w==\"},{\"name\":\"a\",\"value\":null}]");
            assertThat(garbled.cause()).contains("value = \"json\"", "not valid JSON");
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            value=avro                        | sites.events.value must be one of json, text, base64
            headers=map                       | sites.events.headers must be one of object, list
            """)
    void aWrongSettingIsRefused(String settings, String message) {
        assertThatThrownBy(() -> site(settings)).isInstanceOf(Refusal.class).hasMessageContaining(message);
    }
}
