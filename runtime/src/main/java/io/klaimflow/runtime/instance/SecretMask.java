package io.klaimflow.runtime.instance;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Hides the secrets among some bindings, both in those and in any text about them. */
public final class SecretMask {
    public static final String MASK = "***";

    /** The prefix marks a signing secret, also for a command that was not given the sites. */
    private static final Pattern SIGNING_SECRET = Pattern.compile("whsec_[A-Za-z0-9+/=]+");

    /** A shorter text is found in places that have nothing to do with it. */
    private static final int SHORTEST_SOUGHT = 4;

    /** Each is sought in every string, so a long list of them is hidden by its name alone. */
    private static final int MOST_SOUGHT = 100;

    /** How a message ends a value that it has cut short. */
    private static final String CUT = "...";

    private final Set<String> names;
    private final Map<String, Value> bindings;

    /** The longest first, since one may be part of another. */
    private final Set<String> secrets =
            new TreeSet<>(Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    /** @param names of the variables and of objects' fields that hold secrets */
    public SecretMask(Set<String> names, Map<String, Value> bindings) {
        this.names = names;
        this.bindings = bindings;
        if (!names.isEmpty()) {
            bindings.forEach((name, value) -> collect(value, names.contains(name)));
        }
    }

    private void collect(Value value, boolean isSecret) {
        if (value instanceof Value.Obj object) {
            object.fields().forEach((name, field) -> collect(field, isSecret || names.contains(name)));
        } else if (value instanceof Value.Seq list) {
            list.items().forEach(item -> collect(item, isSecret));
        } else if (isSecret
                && value instanceof Value.Str text
                && text.value().length() >= SHORTEST_SOUGHT
                && secrets.size() < MOST_SOUGHT) {
            String quoted = Json.write(text);
            secrets.add(text.value());
            secrets.add(quoted.substring(1, quoted.length() - 1));
        }
    }

    public Map<String, Value> bindings() {
        Map<String, Value> masked = new LinkedHashMap<>(bindings);
        masked.replaceAll((name, value) -> {
            try {
                return field(name, value);
            } catch (Failure tooLarge) {
                // A mask can be longer than what it hides.
                return new Value.Str(MASK);
            }
        });
        return masked;
    }

    /** A null gives nothing away, and may be why a call failed. */
    public Value field(String name, Value value) {
        return names.contains(name) && !(value instanceof Value.Null) ? new Value.Str(MASK) : value(value);
    }

    /** What holds no secret is given back itself, since a copy of a large value may not fit in memory. */
    @SuppressWarnings("ReferenceEquality")
    private Value value(Value value) {
        if (value instanceof Value.Obj object) {
            Map<String, Value> changed = new HashMap<>();
            object.fields().forEach((name, field) -> {
                Value masked = field(name, field);
                if (masked != field) {
                    changed.put(name, masked);
                }
            });
            if (changed.isEmpty()) {
                return value;
            }
            object.fields().forEach(changed::putIfAbsent);
            return Value.Obj.of(changed);
        } else if (value instanceof Value.Seq list) {
            List<Value> items = null;
            for (int i = 0; i < list.items().size(); i++) {
                Value item = list.items().get(i);
                Value masked = value(item);
                if (masked != item) {
                    items = items == null ? new ArrayList<>(list.items()) : items;
                    items.set(i, masked);
                }
            }
            return items == null ? value : Value.Seq.of(items);
        } else if (value instanceof Value.Str text) {
            String masked = text(text.value());
            return masked.equals(text.value()) ? value : new Value.Str(masked);
        }
        return value;
    }

    /** Needs no names. The text may be JSON, and stays so. */
    public static String withoutSigningSecrets(String text) {
        return mayHoldSigningSecret(text) ? SIGNING_SECRET.matcher(text).replaceAll(MASK) : text;
    }

    public static boolean mayHoldSigningSecret(String text) {
        return text.contains("whsec_");
    }

    public String text(String text) {
        String masked = text;
        for (String secret : secrets) {
            masked = withoutBeginnings(masked.replace(secret, MASK), secret);
        }
        return withoutSigningSecrets(masked);
    }

    /** Hides the secret where a message has cut it short. */
    private static String withoutBeginnings(String text, String secret) {
        StringBuilder masked = new StringBuilder();
        int from = 0;
        for (int cut = text.indexOf(CUT); cut >= 0; cut = text.indexOf(CUT, cut + CUT.length())) {
            for (int length = Math.min(secret.length(), cut - from); length >= SHORTEST_SOUGHT; length--) {
                if (text.regionMatches(cut - length, secret, 0, length)) {
                    masked.append(text, from, cut - length).append(MASK);
                    from = cut;
                    break;
                }
            }
        }
        return from == 0 ? text : masked.append(text, from, text.length()).toString();
    }
}
