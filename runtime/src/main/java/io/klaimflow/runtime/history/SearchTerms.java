package io.klaimflow.runtime.history;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.event.Segment;
import io.klaimflow.runtime.instance.SecretMask;
import io.klaimflow.runtime.store.Keys;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The texts by which a history is found. They are indexed without their last two characters, so that a batch of ids that count up
 * takes a hundredth of the index entries. The histories that the index leads to are therefore checked once more.
 */
final class SearchTerms {
    private static final int ENDING_CHARS = 2;

    private SearchTerms() {}

    /** Those of the segment, if it begins its history. */
    static void forEach(Segment segment, Consumer<String> sink) {
        for (Event event : segment.events()) {
            if (event.kind() == Event.Kind.KEY) {
                String key = event.text(0);
                offer(
                        key.matches("(?s)\".*\"") && !key.contains(SecretMask.MASK)
                                ? ((Value.Str) Json.parse(key)).value()
                                : key,
                        sink);
            } else if (event.kind() != Event.Kind.STARTED) {
                return;
            } else {
                for (Value field : event.values()) {
                    if (field instanceof Value.Obj object) {
                        object.fields().values().forEach(value -> offer(value, sink));
                    } else {
                        offer(field, sink);
                    }
                }
            }
        }
    }

    private static void offer(Value value, Consumer<String> sink) {
        if (value instanceof Value.Str text) {
            offer(text.value(), sink);
        } else if (value instanceof Value.Num || value instanceof Value.Bool) {
            sink.accept(Json.write(value));
        }
    }

    private static void offer(String text, Consumer<String> sink) {
        if (!text.contains(SecretMask.MASK) && !SecretMask.mayHoldSigningSecret(text)) {
            sink.accept(text);
        }
    }

    /** Those that a user may mean by the text: itself, the JSON that it spells, and either of them as a long key. */
    static Set<String> sought(String text) {
        Set<String> terms = new LinkedHashSet<>(List.of(Abridgement.ofStart(text)));
        List<String> keys = new ArrayList<>(List.of(Json.quote(text)));
        try {
            Value value = Json.parse(text);
            keys.add(Json.write(value));
            terms.add(value instanceof Value.Str quoted ? Abridgement.ofStart(quoted.value()) : Json.write(value));
        } catch (Failure notJson) {
            // Then it is only a text.
        }
        keys.stream()
                .filter(key -> !Keys.spell(key).equals(key))
                .map(Keys::spell)
                .forEach(terms::add);
        return terms;
    }

    private static int stemChars(String term) {
        int end = Math.max(0, term.length() - ENDING_CHARS);
        return end > 0 && Character.isLowSurrogate(term.charAt(end)) ? end - 1 : end;
    }

    static String stem(String term) {
        return Keys.spell(term.substring(0, stemChars(term)));
    }

    /** One bit of 63. */
    static long ending(String term) {
        int code = 0;
        for (int at = stemChars(term); at < term.length(); at++) {
            code = 10 * code + term.charAt(at);
        }
        return 1L << (code % (Long.SIZE - 1));
    }
}
