package io.klaimflow.system.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Json;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.site.Feed;
import io.klaimflow.system.harness.Kafka;
import io.klaimflow.system.harness.KafkaLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Positions and slices, at a finer grain than a run shows. */
class FeedTest {
    private final KafkaLog log = Kafka.shared().newTopic(3);

    @AutoClose
    private final Topics topics = new Topics();

    private final Feed feed = topics.open(log.url()).feed();

    FeedTest() throws Exception {}

    private static Feed.Slice next(Feed feed, String position, Limit limit) throws Exception {
        List<Feed.Slice> slices = new ArrayList<>();
        Kafka.await(
                "the position moves",
                () -> slices.add(feed.read(position, limit))
                        && !slices.get(slices.size() - 1).position().equals(position));
        return slices.get(slices.size() - 1);
    }

    private List<String> readAll() throws Exception {
        List<String> entries = new ArrayList<>();
        for (String position = feed.start(); feed.dueMillis(position) <= 0; ) {
            Feed.Slice slice = next(feed, position, new Limit(100, 1 << 20));
            slice.entries().forEach(entry -> entries.add(describe(entry)));
            position = slice.position();
        }
        return entries;
    }

    private static String describe(Feed.Entry entry) {
        return entry instanceof Feed.Garbled garbled
                ? garbled.input() + " " + garbled.cause()
                : Json.writeTuple(((Feed.Tuple) entry).fields());
    }

    @Test
    void slicesThatAreKeptAddUpToTheTopicWhoeverReadsAndWhateverIsDropped() throws Exception {
        log.send(IntStream.range(0, 900).mapToObj(n -> log.record(n % 3, "" + n)));
        List<Feed> feeds = List.of(feed, feed, feed, topics.open(log.url()).feed());
        Random random = new Random(4);
        List<String> kept = new ArrayList<>();
        for (String position = feed.start(); feed.dueMillis(position) <= 0; ) {
            Limit limit = new Limit(1 + random.nextInt(150), random.nextInt(400));
            Feed.Slice slice = next(feeds.get(random.nextInt(feeds.size())), position, limit);
            assertThat(slice.entries()).hasSizeLessThanOrEqualTo((int) Math.min(limit.rows(), limit.bytes() + 1));
            if (random.nextInt(4) > 0) {
                slice.entries().forEach(entry -> kept.add(describe(entry)));
                position = slice.position();
            }
        }
        assertThat(kept).hasSize(900);
        for (int partition = 0; partition < 3; partition++) {
            assertThat(kept)
                    .containsSubsequence(IntStream.iterate(partition, n -> n < 900, n -> n + 3)
                            .mapToObj(n -> "[null," + n + ",{}]")
                            .toList());
        }
    }

    @Test
    void aFirstRunBeginsAtTheOldestRecordThatIsLeft() throws Exception {
        log.send(1, "1", "2", "3");
        log.deleteBefore(1, 2);
        assertThat(readAll()).containsExactly("[null,3,{}]");
    }

    @Test
    void everyCompressionIsRead() throws Exception {
        for (String codec : List.of("gzip", "snappy", "lz4", "zstd")) {
            try (KafkaProducer<byte[], byte[]> producer = log.producer(Map.of("compression.type", codec))) {
                producer.send(log.record(0, codec + "=1")).get();
            }
        }
        assertThat(readAll())
                .containsExactly("[\"gzip\",1,{}]", "[\"snappy\",1,{}]", "[\"lz4\",1,{}]", "[\"zstd\",1,{}]");
    }

    @Test
    void whatIsNoTupleIsKeptAsItCame() throws Exception {
        byte[] key = "k".getBytes(UTF_8);
        byte[] latin1 = {'"', (byte) 0xE6, '"'};
        log.send(Stream.of(
                log.record(0, "é=[1234567890123456789, 0.10]"),
                new ProducerRecord<>(log.name(), 0, key, (byte[]) null),
                log.record(0, "k={oops"),
                log.record(0, "k="),
                log.record(0, "k=1,2"),
                new ProducerRecord<>(log.name(), 0, key, latin1),
                log.record(0, "a\0=1"),
                log.record(0, "k=\"\\ud800\""),
                log.record(0, "k=" + "[".repeat(200) + "]".repeat(200))));

        assertThat(readAll())
                .satisfiesExactly(
                        entry -> assertThat(entry).isEqualTo("[\"é\",[1234567890123456789,0.1],{}]"),
                        tombstone -> assertThat(tombstone).isEqualTo("[\"k\",null,{}]"),
                        entry -> assertThat(entry)
                                .contains(
                                        "{\"key\":\"k\",\"value\":\"{oops\"}",
                                        "offset 2 of partition 0",
                                        "not valid JSON"),
                        entry -> assertThat(entry).contains("\"value\":\"\"", "offset 3"),
                        entry -> assertThat(entry).contains("\"value\":\"1,2\"", "not valid JSON"),
                        entry -> assertThat(entry).contains("\"valueBase64\":\"IuYi\"", "not valid UTF-8"),
                        entry -> assertThat(entry).contains("\"keyBase64\":\"YQA=\"", "NUL"),
                        entry -> assertThat(entry).contains("surrogate"),
                        entry -> assertThat(entry).contains("limit of 200"));
    }

    @Test
    void aRecordPastTheLimitOfATupleIsGarbledAndHoldsUpNothing() throws Exception {
        try (KafkaProducer<byte[], byte[]> producer =
                log.producer(Map.of("compression.type", "gzip", "max.request.size", 10 << 20))) {
            producer.send(log.record(0, "\"" + "x".repeat(9 << 20) + "\"")).get();
        }
        log.send(0, "1");
        assertThat(readAll())
                .satisfiesExactly(
                        large -> assertThat(large).hasSizeLessThan(2 << 20).contains("valueStart", "8 MiB"),
                        small -> assertThat(small).isEqualTo("[null,1,{}]"));
    }

    /** That is the id which the client gives for a broker that has none. */
    @Test
    void aTopicThatHasGainedAnIdIsReadOnFromWhereItWas() throws Exception {
        log.send(0, "1", "2");
        String id = feed.start().split(":", -1)[0];
        String before = Uuid.ZERO_UUID + ":1,0,0";
        assertThat(feed.skipLoss(before)).isEmpty();
        Feed.Slice slice = next(feed, before, new Limit(100, 1 << 20));
        assertThat(slice.position()).isIn(id + ":1,0,0", id + ":2,0,0");
        assertThat(slice.entries()).map(FeedTest::describe).isSubsetOf("[null,2,{}]");

        String atTheEnd = Uuid.ZERO_UUID + ":2,0,0";
        assertThat(feed.dueMillis(atTheEnd)).isNegative();
        assertThat(next(feed, atTheEnd, new Limit(100, 1 << 20))).isEqualTo(new Feed.Slice(List.of(), id + ":2,0,0"));
        assertThat(feed.dueMillis(id + ":2,0,0")).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void aPositionPastTheEndIsALoss() throws Exception {
        log.send(0, "1", "2");
        String id = feed.start().split(":", -1)[0];
        assertThat(feed.skipLoss(id + ":2,0,0")).isEmpty();
        Feed.Skip skip = feed.skipLoss(id + ":5,0,0").orElseThrow();
        assertThat(skip.position()).isEqualTo(id + ":2,0,0");
        assertThat(skip.loss()).contains("offsets 2 to 4 of partition 0");
    }
}
