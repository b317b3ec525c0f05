package io.klaimflow.kafka;

import io.klaimflow.runtime.site.SiteSettings;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;

/**
 * What configuration says of one topic.
 *
 * @param marks the topic that holds the progress of those who write to this one
 * @param transactionPrefix how their transactional ids begin
 * @param properties for Kafka's clients; any may be a secret
 */
record KafkaSite(
        String locality,
        String servers,
        String topic,
        String marks,
        String transactionPrefix,
        Formats formats,
        Map<String, String> properties) {
    static final String SCHEME = "kafka://";
    private static final String PROPERTIES = "properties";
    private static final String MARKS = "marks";
    private static final String TRANSACTION_PREFIX = "transaction-prefix";
    static final List<String> KEYS =
            List.of(Formats.KEY, Formats.VALUE, Formats.HEADERS, PROPERTIES, MARKS, TRANSACTION_PREFIX);

    /** The client properties on which exactly-once rests. */
    static final Map<String, String> FIXED = Map.of(
            "acks", "all",
            "enable.idempotence", "true",
            "isolation.level", "read_committed",
            "enable.auto.commit", "false",
            "auto.offset.reset", "none",
            "allow.auto.create.topics", "false");

    private static final Map<String, String> UNUSABLE = Map.of(
            "bootstrap.servers", "the url names the brokers",
            "group.id", "positions are kept in the store, not in a consumer group",
            "transactional.id", "each stage has its own; " + TRANSACTION_PREFIX + " says how they begin",
            "key.serializer", "the site's setting `key` chooses a format",
            "key.deserializer", "the site's setting `key` chooses a format",
            "value.serializer", "the site's setting `value` chooses a format",
            "value.deserializer", "the site's setting `value` chooses a format");

    private static final String SERVER = "(?:[\\w.-]+|\\[[0-9A-Fa-f:.]+]):[0-9]{1,5}";
    private static final int MAX_NAME_CHARS = 249;
    private static final String NAME = "[\\w.-]{1," + MAX_NAME_CHARS + "}";

    static KafkaSite of(SiteSettings site) {
        MatchResult url = site.matching(
                        SiteSettings.URL,
                        "(?i:" + SCHEME + ")(" + SERVER + "(?:," + SERVER + ")*)/(" + NAME + ")",
                        "kafka://HOST:PORT/TOPIC, with commas between several brokers; passwords and options go under [sites."
                                + site.locality() + "." + PROPERTIES + "]")
                .orElseThrow();
        String topic = url.group(2);
        String usualMarks = "klaim-marks-" + topic;
        String marks = site.matching(MARKS, NAME, "the name of a topic")
                .map(MatchResult::group)
                .orElse(usualMarks.substring(0, Math.min(usualMarks.length(), MAX_NAME_CHARS)));
        if (marks.equals(topic)) {
            throw site.wrong(MARKS, "must be another topic than the one in the url");
        }
        return new KafkaSite(
                site.locality(),
                url.group(1),
                topic,
                marks,
                site.text(TRANSACTION_PREFIX).orElse("klaim-"),
                Formats.of(site),
                properties(site));
    }

    private static Map<String, String> properties(SiteSettings site) {
        Map<String, String> properties = site.table(PROPERTIES);
        properties.forEach((name, value) -> {
            if (UNUSABLE.containsKey(name)) {
                throw site.wrong(PROPERTIES + "." + name, "cannot be set: " + UNUSABLE.get(name));
            } else if (!FIXED.getOrDefault(name, value).equals(value)) {
                throw site.wrong(
                        PROPERTIES + "." + name, "can only be " + FIXED.get(name) + ", as exactly-once rests on that");
            }
        });
        return properties;
    }

    String address() {
        return SCHEME + servers + "/" + topic;
    }

    /** A client property as {@code klaim.toml} spells it. */
    String key(String property) {
        return "sites." + locality + "." + PROPERTIES + "." + property;
    }

    @Override
    public String toString() {
        return address();
    }
}
