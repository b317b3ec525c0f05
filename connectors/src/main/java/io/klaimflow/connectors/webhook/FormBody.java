package io.klaimflow.connectors.webhook;

import io.klaimflow.connectors.Bodies;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads {@code application/x-www-form-urlencoded} into an object of strings. {@code a[b]=1} is nested, and a repeated name, {@code a[]} or {@code a[0]} is a list. */
final class FormBody {
    private static final Pattern NESTED = Pattern.compile("([^\\[\\]]++)((?:\\[[^\\[\\]]*+])++)");

    private final List<Value> values = new ArrayList<>();
    private final Map<String, FormBody> fields = new LinkedHashMap<>();

    private FormBody() {}

    /** @throws Failure if it is no form, or is past a limit of the language */
    static Value parse(String text, String contentType) {
        FormBody root = new FormBody();
        for (String pair : text.split("&", -1)) {
            if (!pair.isEmpty()) {
                String[] parts = pair.split("=", 2);
                root.at(decode(parts[0], contentType))
                        .values
                        .add(new Value.Str(parts.length == 1 ? "" : decode(parts[1], contentType)));
            }
        }
        return root.object();
    }

    /** The JDK's decoder would put replacement characters for bytes that are not of the charset, so it is asked for the bytes. */
    private static String decode(String text, String contentType) {
        try {
            String bytes = URLDecoder.decode(
                    new String(text.getBytes(Bodies.charset(contentType)), StandardCharsets.ISO_8859_1),
                    StandardCharsets.ISO_8859_1);
            return Values.storable(Bodies.text(bytes.getBytes(StandardCharsets.ISO_8859_1), contentType));
        } catch (IllegalArgumentException e) {
            throw new Failure("it is no form, since a % is not followed by two hexadecimal digits");
        }
    }

    private FormBody at(String name) {
        Matcher nested = NESTED.matcher(name);
        if (!nested.matches()) {
            return field(name);
        }
        String[] path =
                nested.group(2).substring(1, nested.group(2).length() - 1).split("]\\[", -1);
        Limits.checkDepth(path.length);
        FormBody node = field(nested.group(1));
        for (String part : path) {
            node = node.field(part.isEmpty() ? Integer.toString(node.fields.size()) : part);
        }
        return node;
    }

    private FormBody field(String name) {
        return fields.computeIfAbsent(name, unseen -> new FormBody());
    }

    private Value toValue() {
        if (fields.isEmpty()) {
            return values.size() == 1 ? values.get(0) : Value.Seq.of(values);
        } else if (!values.isEmpty()) {
            throw new Failure("the form gives one name both a value and fields");
        }
        List<FormBody> items = IntStream.range(0, fields.size())
                .mapToObj(Integer::toString)
                .filter(fields::containsKey)
                .map(this::field)
                .toList();
        return items.size() == fields.size()
                ? Value.Seq.of(items.stream().map(FormBody::toValue).toList())
                : object();
    }

    private Value object() {
        Map<String, Value> object = new HashMap<>();
        fields.forEach((name, field) -> object.put(name, field.toValue()));
        return Value.Obj.of(object);
    }
}
