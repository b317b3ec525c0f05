package io.klaimflow.kafka;

import io.klaimflow.runtime.site.SiteSettings;
import java.util.List;
import java.util.function.Function;

/**
 * What configuration says of how a topic's records look.
 *
 * @param listsHeaders whether headers are read as a list of pairs, and not as an object
 */
record Formats(Format key, Format value, boolean listsHeaders) {
    static final String KEY = "key";
    static final String VALUE = "value";
    static final String HEADERS = "headers";

    static Formats of(SiteSettings site) {
        List<Format> formats = List.of(Format.values());
        return new Formats(
                site.choice(KEY, formats, Format::setting).orElse(Format.TEXT),
                site.choice(VALUE, formats, Format::setting).orElse(Format.JSON),
                site.choice(HEADERS, List.of("object", "list"), Function.identity())
                        .filter("list"::equals)
                        .isPresent());
    }
}
