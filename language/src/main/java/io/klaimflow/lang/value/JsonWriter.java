package io.klaimflow.lang.value;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Canonical JSON. Stored keys are hashes of it, so every byte of it is part of the storage format. */
final class JsonWriter {
    private static final int MAX_LONG_DIGITS = 18;

    /** By character, up to the backslash; null where it stands for itself. */
    private static final @Nullable String[] ESCAPES = escapes();

    private JsonWriter() {}

    static void value(StringBuilder out, Value value) {
        if (value instanceof Value.Str text) {
            string(out, text.value());
        } else if (value instanceof Value.Num number) {
            number(out, number.value());
        } else if (value instanceof Value.Seq list) {
            array(out, list.items());
        } else if (value instanceof Value.Obj object) {
            object(out, object.fields());
        } else if (value instanceof Value.Bool bool) {
            out.append(bool.value());
        } else {
            out.append("null");
        }
    }

    static void array(StringBuilder out, List<Value> items) {
        out.append('[');
        for (int i = 0; i < items.size(); i++) {
            if (i > 0) {
                out.append(',');
            }
            value(out, items.get(i));
        }
        out.append(']');
    }

    private static void object(StringBuilder out, Map<String, Value> fields) {
        out.append('{');
        String separator = "";
        for (Map.Entry<String, Value> field : fields.entrySet()) {
            string(out.append(separator), field.getKey());
            value(out.append(':'), field.getValue());
            separator = ",";
        }
        out.append('}');
    }

    private static void number(StringBuilder out, BigDecimal number) {
        if (number.scale() == 0 && number.precision() <= MAX_LONG_DIGITS) {
            out.append(number.longValue());
        } else {
            out.append(number.toPlainString());
        }
    }

    static void string(StringBuilder out, String text) {
        out.append('"');
        int written = 0;
        for (int i = 0; i < text.length(); i++) {
            String escape = escape(text.charAt(i));
            if (escape != null) {
                out.append(text, written, i).append(escape);
                written = i + 1;
            }
        }
        out.append(text.substring(written)).append('"');
    }

    /** The bytes that escapes and UTF-8 add to the values' weight. */
    static long surplusBytes(Collection<Value> values) {
        long bytes = 0;
        for (Value value : values) {
            if (value instanceof Value.Str text) {
                bytes += surplusBytes(text.value());
            } else if (value instanceof Value.Seq list) {
                bytes += list.surplus();
            } else if (value instanceof Value.Obj object) {
                bytes += object.surplus();
            }
        }
        return bytes;
    }

    static long surplusBytes(String text) {
        long bytes = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            String escape = escape(c);
            if (escape != null) {
                bytes += escape.length() - 1;
            } else if (c >= 0x80) {
                bytes += c < 0x800 || Character.isSurrogate(c) ? 1 : 2;
            }
        }
        return bytes;
    }

    private static @Nullable String escape(char c) {
        return c < ESCAPES.length ? ESCAPES[c] : null;
    }

    private static @Nullable String[] escapes() {
        @Nullable String[] escapes = new String['\\' + 1];
        for (int c = 0; c < ' '; c++) {
            escapes[c] = (c < 16 ? "\\u000" : "\\u00") + Integer.toHexString(c);
        }
        escapes['\b'] = "\\b";
        escapes['\t'] = "\\t";
        escapes['\n'] = "\\n";
        escapes['\f'] = "\\f";
        escapes['\r'] = "\\r";
        escapes['"'] = "\\\"";
        escapes['\\'] = "\\\\";
        return escapes;
    }
}
