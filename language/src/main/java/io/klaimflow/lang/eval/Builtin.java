package io.klaimflow.lang.eval;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A function of the language. */
public final class Builtin {
    private static final Map<String, Builtin> ALL = Stream.of(
                    new Builtin("len", CollectionFunctions::len, "value"),
                    new Builtin("keys", CollectionFunctions::keys, "object"),
                    new Builtin("contains", CollectionFunctions::contains, "whole", "part"),
                    new Builtin("slice", CollectionFunctions::slice, "whole", "from", "to"),
                    new Builtin("min", CollectionFunctions::min, "list"),
                    new Builtin("max", CollectionFunctions::max, "list"),
                    new Builtin("sort", CollectionFunctions::sort, "list"),
                    new Builtin("reverse", CollectionFunctions::reverse, "list"),
                    new Builtin("merge", CollectionFunctions::merge, "object", "other"),
                    new Builtin("type", call -> new Value.Str(Values.typeName(call.value(0))), "value"),
                    new Builtin("json", TextFunctions::json, "text"),
                    new Builtin("sha256", TextFunctions::sha256, "text"),
                    new Builtin("base64", TextFunctions::base64, "text"),
                    new Builtin("str", TextFunctions::str, "value"),
                    new Builtin("lower", TextFunctions::lower, "text"),
                    new Builtin("upper", TextFunctions::upper, "text"),
                    new Builtin("trim", TextFunctions::trim, "text"),
                    new Builtin("join", TextFunctions::join, "list", "separator"),
                    new Builtin("split", TextFunctions::split, "text", "separator"),
                    new Builtin("replace", TextFunctions::replace, "text", "old", "new"),
                    new Builtin("matches", Regexes::matches, "text", "regex"),
                    new Builtin("number", NumberFunctions::number, "text"),
                    new Builtin("abs", NumberFunctions::abs, "n"),
                    new Builtin("floor", NumberFunctions::floor, "n"),
                    new Builtin("ceil", NumberFunctions::ceil, "n"),
                    new Builtin("round", NumberFunctions::round, "n", "places"),
                    new Builtin("sum", NumberFunctions::sum, "list"),
                    new Builtin("range", NumberFunctions::range, "from", "to"),
                    new Builtin("time", TimeFunctions::time, 1, List.of("text", "zone")),
                    new Builtin("parse_time", TimeFunctions::parse, "text", "pattern", "zone"),
                    new Builtin("add_time", TimeFunctions::add, "ms", "period", "zone"),
                    new Builtin("next_tick", TimeFunctions::nextTick, "cron", "zone", "after"),
                    new Builtin("format_time", TimeFunctions::format, "ms", "pattern", "zone"),
                    new Builtin("now", call -> Value.Num.of(call.ambient().nowMillis())),
                    new Builtin(
                            "uuid", call -> new Value.Str(call.ambient().uuid().toString())))
            .collect(Collectors.toUnmodifiableMap(function -> function.name, function -> function));

    private final String name;
    private final Function<Arguments, Value> body;
    private final List<String> parameters;

    private final int required;

    private Builtin(String name, Function<Arguments, Value> body, String... parameters) {
        this(name, body, parameters.length, List.of(parameters));
    }

    /** @param required how many of the parameters must be given */
    private Builtin(String name, Function<Arguments, Value> body, int required, List<String> parameters) {
        this.name = name;
        this.body = body;
        this.required = required;
        this.parameters = parameters;
    }

    public static @Nullable Builtin named(String name) {
        return ALL.get(name);
    }

    public static Set<String> names() {
        return ALL.keySet();
    }

    public List<String> parameters() {
        return parameters;
    }

    /** Of the numbers of arguments that it takes, the one that is nearest to that. */
    public int nearestArity(int given) {
        return Math.max(required, Math.min(parameters.size(), given));
    }

    /** Whether it can give another value each time. Those that ask the world are those that take nothing. */
    public boolean varies() {
        return parameters.isEmpty();
    }

    public Value apply(List<Value> arguments, EvaluationContext ambient) {
        return body.apply(new Arguments(name, arguments, ambient));
    }
}
