package io.klaimflow.runtime.site;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/**
 * What is under one locality's {@code [sites.NAME]}. A getter is empty if the key is absent, and throws a {@link Refusal}
 * that names the key if its value is wrong. No message quotes a value, since any may be a secret. A number or a flag may be
 * given as a string, so that it can come from the environment.
 *
 * @param origin the file that messages name, or empty
 */
public record SiteSettings(String locality, Map<String, Value> values, String origin) {
    public static final String URL = "url";

    public SiteSettings {
        values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    public static SiteSettings of(String locality, String url) {
        return new SiteSettings(locality, Map.of(URL, new Value.Str(url)), "");
    }

    public String url() {
        return text(URL).orElseThrow(() -> refusal("[sites." + locality + "] needs a url"));
    }

    public Optional<String> text(String key) {
        return get(
                key,
                "a string",
                value -> value instanceof Value.Str text ? Optional.of(text.value()) : Optional.empty());
    }

    /** The parts of a string of the given form, which {@code expected} describes. */
    public Optional<MatchResult> matching(String key, String regex, String expected) {
        return get(key, expected, value -> spelling(value)
                .map(java.util.regex.Pattern.compile(regex)::matcher)
                .filter(Matcher::matches)
                .map(Matcher::toMatchResult));
    }

    public Optional<Integer> whole(String key, int least, int most) {
        return get(key, "a whole number from " + least + " to " + most, value -> spelling(value)
                .filter(digits -> digits.matches("[0-9]{1,9}"))
                .map(Integer::valueOf)
                .filter(number -> number >= least && number <= most));
    }

    /** A number of bytes, up to what a value may have. */
    public Optional<Integer> size(String key) {
        String expected = "a size from 1B to 8MiB, such as \"64KiB\"";
        return matching(key, "([1-9][0-9]{0,8}) ?(B|KiB|MiB|)", expected).map(size -> {
            long bytes = Long.parseLong(size.group(1))
                    << switch (size.group(2)) {
                        case "KiB" -> 10;
                        case "MiB" -> 20;
                        default -> 0;
                    };
            if (bytes > Limits.MAX_VALUE_BYTES) {
                throw wrong(key, "must be " + expected);
            }
            return (int) bytes;
        });
    }

    public Optional<Boolean> flag(String key) {
        return matching(key, "true|false", "true or false").map(flag -> Boolean.valueOf(flag.group()));
    }

    public Optional<Duration> duration(String key) {
        return get(key, "a duration such as \"250ms\", \"10s\" or \"2m\"", value -> {
            try {
                return value instanceof Value.Str text ? Optional.of(Klaim.duration(text.value())) : Optional.empty();
            } catch (Failure e) {
                return Optional.empty();
            }
        });
    }

    public <T> Optional<T> choice(String key, List<T> choices, Function<T, String> spelling) {
        List<String> known = choices.stream().map(spelling).toList();
        return get(key, "one of " + String.join(", ", known), value -> spelling(value)
                .filter(known::contains)
                .map(given -> choices.get(known.indexOf(given))));
    }

    /** A list of strings of the given form. {@code expected} describes the whole list. */
    public Optional<List<String>> list(String key, String regex, String expected) {
        return get(key, expected, value -> {
            if (!(value instanceof Value.Seq list)) {
                return Optional.empty();
            }
            List<String> items = list.items().stream()
                    .flatMap(item -> spelling(item).stream())
                    .filter(item -> item.matches(regex))
                    .toList();
            return Optional.of(items).filter(all -> all.size() == list.items().size());
        });
    }

    /** A table of settings with no other keys than these. In the result each is spelled in full, as {@code key.part}. */
    public Optional<SiteSettings> section(String key, List<String> parts) {
        String known = String.join(", ", parts);
        return get(key, "a table with the keys " + known, value -> {
            if (!(value instanceof Value.Obj table)) {
                return Optional.empty();
            }
            Map<String, Value> inner = new TreeMap<>();
            table.fields().forEach((part, given) -> {
                if (!parts.contains(part)) {
                    throw unknown(key + "." + part, Spelling.hint(part, parts, "the keys there are: " + known));
                }
                inner.put(key + "." + part, given);
            });
            return Optional.of(new SiteSettings(locality, inner, origin));
        });
    }

    /** A string that must be there, and not be empty. */
    public String required(String key) {
        return text(key).filter(text -> !text.isEmpty()).orElseThrow(() -> wrong(key, "must be given"));
    }

    /** A table of strings, which is empty if absent. TOML reads {@code a.b = 1} as a table in a table; here it is the key {@code a.b} again. */
    public Map<String, String> table(String key) {
        Map<String, String> entries = new TreeMap<>();
        get(key, "a table, as in { name = \"value\" }", value -> Optional.of(value)
                        .filter(Value.Obj.class::isInstance))
                .ifPresent(table -> flatten(key, "", (Value.Obj) table, entries));
        return entries;
    }

    private void flatten(String key, String prefix, Value.Obj table, Map<String, String> entries) {
        table.fields().forEach((part, value) -> {
            String name = prefix + part;
            if (value instanceof Value.Obj inner) {
                flatten(key, name + ".", inner, entries);
            } else if (entries.put(name, spelling(value).orElseThrow(() -> wrong(key + "." + name, "must be a string")))
                    != null) {
                throw wrong(key + "." + name, "is given twice");
            }
        });
    }

    /** Refuses every other key than these and the URL. */
    public void allowOnly(Collection<String> keys) {
        List<String> known = Stream.concat(Stream.of(URL), keys.stream()).toList();
        for (String key : values.keySet()) {
            if (!known.contains(key)) {
                throw unknown(
                        key,
                        Spelling.hint(key, known, "the keys of this kind of site are: " + String.join(", ", known)));
            }
        }
    }

    private Refusal unknown(String key, String hint) {
        return refusal("unknown key 'sites." + locality + "." + key + "'; " + hint);
    }

    /** @param problem goes on from the key, as in "must be a string" */
    public Refusal wrong(String key, String problem) {
        // A URL may as well have come from a flag.
        return key.equals(URL)
                ? new Refusal("the url of the site " + locality + " " + problem)
                : refusal("sites." + locality + "." + key + " " + problem);
    }

    private Refusal refusal(String problem) {
        return new Refusal(origin.isEmpty() ? problem : origin + ": " + problem);
    }

    private <T> Optional<T> get(String key, String expected, Function<Value, Optional<T>> reading) {
        return Optional.ofNullable(values.get(key))
                .map(value -> reading.apply(value).orElseThrow(() -> wrong(key, "must be " + expected)));
    }

    private static Optional<String> spelling(Value value) {
        if (value instanceof Value.Str text) {
            return Optional.of(text.value());
        }
        return value instanceof Value.Num || value instanceof Value.Bool
                ? Optional.of(Json.write(value))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return locality + values.keySet();
    }
}
