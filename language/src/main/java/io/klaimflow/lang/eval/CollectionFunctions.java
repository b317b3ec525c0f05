package io.klaimflow.lang.eval;

import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The functions that look into lists, objects, and strings as rows of code points. */
final class CollectionFunctions {
    private static final String ANY_COLLECTION = "a string, a list or an object";

    private CollectionFunctions() {}

    static Value len(Arguments call) {
        Value whole = call.value(0);
        if (whole instanceof Value.Str text) {
            return Value.Num.of(codePoints(text.value()));
        } else if (whole instanceof Value.Seq list) {
            return Value.Num.of(list.items().size());
        } else if (whole instanceof Value.Obj object) {
            return Value.Num.of(object.fields().size());
        }
        throw call.wrong(0, ANY_COLLECTION);
    }

    static Value keys(Arguments call) {
        return Value.Seq.of(
                call.fields(0).keySet().stream().<Value>map(Value.Str::new).toList());
    }

    static Value merge(Arguments call) {
        Map<String, Value> fields = new HashMap<>(call.fields(0));
        fields.putAll(call.fields(1));
        return Value.Obj.of(fields);
    }

    static Value reverse(Arguments call) {
        List<Value> items = new ArrayList<>(call.list(0));
        Collections.reverse(items);
        return Value.Seq.of(items);
    }

    static Value contains(Arguments call) {
        Value whole = call.value(0);
        if (whole instanceof Value.Str text) {
            return Value.Bool.of(new SubstringSearch(call.string(1)).findIn(text.value(), 0) >= 0);
        } else if (whole instanceof Value.Seq list) {
            return Value.Bool.of(list.items().contains(call.value(1)));
        } else if (whole instanceof Value.Obj object) {
            return Value.Bool.of(object.fields().containsKey(call.string(1)));
        }
        throw call.wrong(0, ANY_COLLECTION);
    }

    static Value slice(Arguments call) {
        if (call.value(0) instanceof Value.Seq list) {
            int from = bound(call, 1, 0, list.items().size());
            return Value.Seq.of(
                    list.items().subList(from, bound(call, 2, from, list.items().size())));
        } else if (call.value(0) instanceof Value.Str string) {
            String text = string.value();
            int length = codePoints(text);
            int from = bound(call, 1, 0, length);
            int start = text.offsetByCodePoints(0, from);
            return new Value.Str(
                    text.substring(start, text.offsetByCodePoints(start, bound(call, 2, from, length) - from)));
        }
        throw call.wrong(0, "a string or a list");
    }

    static Value min(Arguments call) {
        return ordered(call).min(order(call)).orElseThrow(() -> call.wrong(0, "at least one element"));
    }

    static Value max(Arguments call) {
        return ordered(call).max(order(call)).orElseThrow(() -> call.wrong(0, "at least one element"));
    }

    static Value sort(Arguments call) {
        return Value.Seq.of(ordered(call).sorted(order(call)).toList());
    }

    private static Stream<Value> ordered(Arguments call) {
        List<Value> items = call.list(0);
        if (Stream.of(Value.Num.class, Value.Str.class, Value.Seq.class)
                .noneMatch(type -> items.stream().allMatch(type::isInstance))) {
            throw call.wrong(0, "a list of numbers or a list of strings, or a list of lists");
        }
        return items.stream();
    }

    private static Comparator<Value> order(Arguments call) {
        return new ListOrder(call.list(0), call.function());
    }

    private static int bound(Arguments call, int position, int least, int most) {
        return Math.max(least, Math.min(most, call.saturated(position)));
    }

    private static int codePoints(String text) {
        return text.codePointCount(0, text.length());
    }
}
