package io.klaimflow.kafka;

import io.klaimflow.runtime.site.SiteSettings;
import java.util.List;
import java.util.function.Function;

/**
 * What configuration says of how a topic's records look.
 *
 * @param listsHeaders whether headers are read as a list of pairs, and not as an object
 * @param nullIsTombstone whether the writers mean a tombstone by the JSON text {@code null}
 */
record Formats(Format key, Format value, boolean listsHeaders, boolean nullIsTombstone) {
    static final String KEY = "key";
    static final String VALUE = "value";
    static final String HEADERS = "headers";
    static final String NULL_IS_TOMBSTONE = "null-is-tombstone";

    static Formats of(SiteSettings site) {
        List<Format> formats = List.of(Format.values());
        Formats given = new Formats(
                site.choice(KEY, formats, Format::setting).orElse(Format.TEXT),
                site.choice(VALUE, formats, Format::setting).orElse(Format.JSON),
                site.choice(HEADERS, List.of("object", "list"), Function.identity())
                        .filter("list"::equals)
                        .isPresent(),
                site.flag(NULL_IS_TOMBSTONE).orElse(false));
        if (given.nullIsTombstone && given.value != Format.JSON) {
            throw site.wrong(NULL_IS_TOMBSTONE, "is only for " + VALUE + " = \"json\"");
        }
        return given;
    }
}
