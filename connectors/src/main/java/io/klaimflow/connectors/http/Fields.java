package io.klaimflow.connectors.http;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A request, as what fills the {@code {name}}s of a site's settings. */
record Fields(String locality, List<Value> request) {
    /** Braces around anything else are text, so that a header can hold JSON. */
    static final String NAME = "[\\p{L}_][\\p{L}\\p{N}_.-]*";

    private static final Pattern WHOLE = Pattern.compile("\\{(" + NAME + ")}");

    /** The name, if the setting is nothing but {@code {name}}. */
    static Optional<String> named(String setting) {
        return Optional.of(WHOLE.matcher(setting)).filter(Matcher::matches).map(field -> field.group(1));
    }

    static String spell(Value value) {
        return value instanceof Value.Str text ? text.value() : Json.write(value);
    }

    /** @param place what is filled, as in "the URL" */
    Map<String, Value> object(String place) {
        if (request.size() == 1 && request.get(0) instanceof Value.Obj object) {
            return object.fields();
        }
        throw new Failure(place + " of " + locality
                + " is filled from the request, which must be one object, as in out({id: 7})@" + locality);
    }

    String text(String name, String place) {
        Value value = object(place).get(name);
        if (value instanceof Value.Scalar && !(value instanceof Value.Null)) {
            return spell(value);
        }
        // A list or an object is not quoted, since the field may be meant for a secret.
        throw new Failure(place + " of " + locality + " needs a string, number or bool for {" + name
                + "}, but the request has "
                + (value == null
                        ? "no such field"
                        : value instanceof Value.Null ? "null" : value instanceof Value.Seq ? "a list" : "an object"));
    }

    Fields without(Set<String> names) {
        if (names.isEmpty() || request.size() != 1 || !(request.get(0) instanceof Value.Obj object)) {
            return this;
        }
        Map<String, Value> rest = new HashMap<>(object.fields());
        rest.keySet().removeAll(names);
        return new Fields(locality, List.of(Value.Obj.of(rest)));
    }
}
