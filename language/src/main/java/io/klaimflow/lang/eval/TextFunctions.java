package io.klaimflow.lang.eval;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The functions that make strings or cut them up. */
final class TextFunctions {
    private static final Pattern FINAL_SIGMA = Pattern.compile("(?<=[\\p{L}\\p{M}])Σ(?!\\p{M}*+\\p{L})");
    private static final int CASE_CHUNK_CHARS = 256;

    private TextFunctions() {}

    static Value str(Arguments call) {
        Value value = call.value(0);
        return value instanceof Value.Str ? value : new Value.Str(Json.write(value));
    }

    /** Sigma is the one letter whose lower case depends on its neighbours, so it is settled before the text is cut. */
    static Value json(Arguments call) {
        String text = call.string(0);
        try {
            return Json.parse(text);
        } catch (Failure refused) {
            throw new Failure("`json` needs the text of a value: " + refused.reason());
        }
    }

    static Value sha256(Arguments call) {
        return new Value.Str(HexFormat.of().formatHex(Hashes.sha256(call.string(0))));
    }

    static Value base64(Arguments call) {
        return new Value.Str(Base64.getEncoder().encodeToString(call.string(0).getBytes(StandardCharsets.UTF_8)));
    }

    static Value lower(Arguments call) {
        String text = call.string(0);
        if (text.indexOf('Σ') >= 0) {
            text = FINAL_SIGMA.matcher(text).replaceAll("ς").replace('Σ', 'σ');
        }
        return changeCase(text, chunk -> chunk.toLowerCase(Locale.ROOT));
    }

    static Value upper(Arguments call) {
        return changeCase(call.string(0), chunk -> chunk.toUpperCase(Locale.ROOT));
    }

    /** In chunks, because the JDK copies its whole result for each letter that grows, as ß does. */
    private static Value changeCase(String text, UnaryOperator<String> change) {
        StringBuilder changed = new StringBuilder(text.length());
        int start = 0;
        while (start < text.length()) {
            int end = Math.min(text.length(), start + CASE_CHUNK_CHARS);
            if (end < text.length() && Character.isLowSurrogate(text.charAt(end))) {
                end++;
            }
            changed.append(change.apply(text.substring(start, end)));
            start = end;
        }
        return new Value.Str(changed.toString());
    }

    static Value trim(Arguments call) {
        return new Value.Str(call.string(0).strip());
    }

    static Value join(Arguments call) {
        List<Value> items = call.list(0);
        Joiner joined = new Joiner(call.string(1));
        for (Value item : items) {
            if (!(item instanceof Value.Str text)) {
                throw call.wrong(0, "a list of strings");
            }
            joined.add(text.value());
        }
        return joined.result();
    }

    static Value split(Arguments call) {
        String text = call.string(0);
        String separator = call.string(1);
        ListBuilder parts = new ListBuilder();
        forEachPart(text, separator, part -> parts.add(new Value.Str(part)));
        return parts.build();
    }

    private static void forEachPart(String text, String separator, Consumer<String> parts) {
        if (separator.isEmpty()) {
            text.codePoints().mapToObj(Character::toString).forEach(parts);
        } else {
            new SubstringSearch(separator).split(text, parts);
        }
    }

    static Value replace(Arguments call) {
        String text = call.string(0);
        String old = call.string(1);
        if (old.isEmpty()) {
            throw call.wrong(1, "some text to look for");
        }
        Joiner joined = new Joiner(call.string(2));
        new SubstringSearch(old).split(text, joined::add);
        return joined.result();
    }

    /** Joins strings, and stops before the result outgrows the limit. */
    private static final class Joiner {
        private final StringBuilder text = new StringBuilder();
        private final String separator;
        private String before = "";

        Joiner(String separator) {
            this.separator = separator;
        }

        void add(String part) {
            Limits.checkSize((long) text.length() + before.length() + part.length());
            text.append(before).append(part);
            before = separator;
        }

        Value result() {
            return new Value.Str(text.toString());
        }
    }
}
