package io.klaimflow.lang.eval;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** {@code matches}, on RE2/J, whose time is linear in the text. */
final class Regexes {
    private static final int MAX_CACHED = 64;
    private static final Map<String, Pattern> CACHE = new ConcurrentHashMap<>();

    private Regexes() {}

    static Value matches(Arguments call) {
        String text = call.string(0);
        String regex = call.string(1);
        Pattern pattern = CACHE.get(regex);
        if (pattern == null) {
            pattern = compile(regex);
            if (CACHE.size() >= MAX_CACHED) {
                CACHE.clear();
            }
            CACHE.put(regex, pattern);
        }
        return Value.Bool.of(pattern.matcher(text).find());
    }

    private static Pattern compile(String regex) {
        RegexLimits.check(regex);
        try {
            return Pattern.compile(regex);
        } catch (PatternSyntaxException e) {
            throw new Failure(
                    Json.excerpt(new Value.Str(regex)) + " is not a regular expression: " + e.getDescription());
        }
    }
}
