package io.klaimflow.connectors.http;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/** How a request is spelled as a body. */
enum BodyFormat {
    JSON("application/json"),
    FORM("application/x-www-form-urlencoded"),
    TEXT("text/plain; charset=utf-8");

    /** A form repeats the names above each value, so a small request can spell a huge one. */
    private static final int MAX_FORM_BYTES = 3 * Limits.MAX_VALUE_BYTES;

    private final String contentType;

    BodyFormat(String contentType) {
        this.contentType = contentType;
    }

    String spelling() {
        return name().toLowerCase(Locale.ROOT);
    }

    String contentType() {
        return contentType;
    }

    /**
     * @param inUrl the fields that the URL has used, which are no candidates for a text
     * @throws Failure if the request has no such spelling
     */
    String write(Fields fields, Set<String> inUrl) {
        List<Value> request = fields.request();
        return switch (this) {
            case JSON -> request.size() == 1 ? Json.write(request.get(0)) : Json.writeTuple(request);
            case FORM -> form(fields);
            case TEXT -> text(fields.without(inUrl));
        };
    }

    private static String text(Fields fields) {
        List<Value> values = fields.request().size() == 1 && fields.request().get(0) instanceof Value.Obj object
                ? List.copyOf(object.fields().values())
                : fields.request();
        if (values.size() == 1 && values.get(0) instanceof Value.Str text) {
            return text.value();
        }
        throw new Failure(
                "the body of " + fields.locality() + " is text, so the request must be one string, or an object"
                        + " with one string besides the fields that the site's settings name");
    }

    private static String form(Fields fields) {
        StringJoiner form = new StringJoiner("&");
        fields.object("the form").forEach((name, value) -> add(form, formEncode(name), value, fields.locality()));
        return form.toString();
    }

    private static void add(StringJoiner form, String name, Value value, String locality) {
        if (value instanceof Value.Obj object) {
            object.fields().forEach((key, inner) -> {
                // Receivers decode a name before they look for its brackets, so no encoding would keep this one text.
                if (key.isEmpty() || key.contains("[") || key.contains("]")) {
                    throw new Failure("the form of " + locality + " cannot spell the nested name "
                            + Json.excerpt(new Value.Str(key)) + ", which is empty or has a bracket");
                }
                add(form, name + "[" + formEncode(key) + "]", inner, locality);
            });
        } else if (value instanceof Value.Seq list) {
            for (int i = 0; i < list.items().size(); i++) {
                add(form, name + "[" + i + "]", list.items().get(i), locality);
            }
        } else if (!(value instanceof Value.Null)) {
            form.add(name + "=" + formEncode(Fields.spell(value)));
            if (form.length() > MAX_FORM_BYTES) {
                throw new Failure("the form of " + locality + " would be over " + (MAX_FORM_BYTES >> 20) + " MiB");
            }
        }
    }

    static String formEncode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }
}
