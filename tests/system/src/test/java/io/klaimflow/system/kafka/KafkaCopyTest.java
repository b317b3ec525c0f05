package io.klaimflow.system.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Kafka;
import io.klaimflow.system.harness.KafkaLog;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tombstones, headers and formats, from one topic to another. */
@SystemTest
class KafkaCopyTest {
    private static final String DRAIN = "run app.klaim --drain ";

    private final Workspace work;
    private final KafkaLog source = Kafka.shared().newTopic(1);
    private final KafkaLog target = Kafka.shared().newTopic(1);

    KafkaCopyTest(Workspace work) throws Exception {
        this.work = work;
        configure("");
        program("in(!k, !v, !headers)@source. out(k, v, headers)@target");
    }

    private void configure(String settings) {
        work.write(
                "klaim.toml",
                "[sites.source]\nurl = '%s'\n%s\n[sites.target]\nurl = '%s'\n%s"
                        .formatted(source.url(), settings, target.url(), settings));
    }

    private void program(String process) {
        work.write("app.klaim", "newloc(source : kafka). newloc(target : kafka). newloc(seen : sql).\n" + process);
    }

    /** @param headers as {@code name=value}, or as a name alone */
    private ProducerRecord<byte[], byte[]> record(String key, @Nullable String value, String... headers) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(source.name(), key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8));
        for (String header : headers) {
            String[] parts = header.split("=", 2);
            record.headers().add(parts[0], parts.length == 1 ? null : parts[1].getBytes(UTF_8));
        }
        return record;
    }

    @Test
    void tombstonesAndHeadersAreCopiedWithoutAnySetting() throws Exception {
        ProducerRecord<byte[], byte[]> binary = record("b", "\"null\"", "count=\0\0\0\1");
        binary.headers().add("raw", new byte[] {(byte) 0xFF});
        source.send(Stream.of(
                record("a", "{\"n\":1}", "empty=", "hop=2", "hop", "hop=1", "none", "trace=é"),
                binary,
                record("a", null, "why=gone"),
                record("b", null)));

        assertThat(work.klaim(DRAIN).succeeds().err()).doesNotContain("headers");
        assertThat(target.exactly()).hasSize(4).isEqualTo(source.exactly());
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "storm"})
    @Slow
    void anyBytesAreCopiedExactlyAlsoInAReplay(String engine) throws Exception {
        configure("key = 'base64'\nvalue = 'base64'\nheaders = 'list'");
        Random random = new Random(15);
        source.send(Stream.generate(() -> {
                    ProducerRecord<byte[], byte[]> record =
                            new ProducerRecord<>(source.name(), anyBytes(random), anyBytes(random));
                    random.ints(random.nextInt(6), 0, 3)
                            .forEach(name -> record.headers().add("é".repeat(name), anyBytes(random)));
                    return record;
                })
                .limit(500));

        work.klaim(DRAIN + "--batch 100 --fail-at 2:250:zone --engine " + engine)
                .succeeds();
        assertThat(target.exactly()).hasSize(500).isEqualTo(source.exactly());
    }

    private static byte @Nullable [] anyBytes(Random random) {
        byte[] bytes = new byte[random.nextInt(5)];
        random.nextBytes(bytes);
        return switch (random.nextInt(5)) {
            case 0 -> null;
            case 1 -> "null".getBytes(UTF_8);
            default -> bytes;
        };
    }

    @Test
    void headersThatTheDefaultsReorderAreToldOf() throws Exception {
        source.send(Stream.of(record("a", "1", "z=1", "y=2"), record("b", "2", "z=1", "y=2")));

        assertThat(work.klaim(DRAIN).succeeds().err()).containsOnlyOnce("sites.source.headers = \"list\"");
        assertThat(target.committed()).containsExactly("a=1", "b=2");
    }

    @Test
    void theFirstTriggerThatMatchesGetsARecordWhetherItAsksForHeadersOrNot() throws Exception {
        program("""
                in(!k, !v, {kind: "rush"})@source by(k). sleep(1ms). out("rush", k, v)@seen
                | in(!k, !v:int)@source by(k). out("plain", k, v)@seen
                | in(!k, !v, !headers)@source by(k). out("rest", k, v, headers)@seen
                """);
        source.send(Stream.of(
                record("k", "1", "kind=rush"),
                record("k", "2", "kind=slow"),
                record("k", "3"),
                record("k", null, "z=1", "y=2"),
                record("k", "null")));

        assertThat(work.klaim(DRAIN).succeeds().err()).doesNotContain("headers");
        assertThat(work.get("seen"))
                .containsExactly(
                        "[\"rush\",\"k\",1]",
                        "[\"plain\",\"k\",2]",
                        "[\"plain\",\"k\",3]",
                        "[\"rest\",\"k\",null,{\"y\":\"2\",\"z\":\"1\"}]",
                        "[\"rest\",\"k\",null,{}]");
    }
}
