package io.klaimflow.runtime.activity;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of one stage's attempt at one batch: how many tuples fared how, and the first few of each kind.
 *
 * @param outcome {@code done}, {@code skipped} or {@code failed}
 * @param cause of a failure
 */
public record AttemptSample(
        long atMillis,
        String flow,
        String stage,
        int lane,
        long txid,
        String outcome,
        boolean replay,
        @Nullable String cause,
        List<Group> groups,
        long progressTxid,
        int progressDone) {
    public static final int TUPLES_SHOWN = 6;
    private static final int LONGEST_TEXT = 300;

    /**
     * @param outcome that of an attempt, {@code undone} or {@code dead}
     * @param first the bindings of up to {@link #TUPLES_SHOWN} of them
     * @param ends what each of those did last or died of, as far as that is known
     */
    public record Group(String outcome, int count, List<String> first, List<String> ends) {
        /** Keeps only clipped text, since bindings may be large and a sample may wait out an outage. */
        public static Group of(String outcome, int count, List<Value.Obj> first, List<String> ends) {
            return new Group(
                    outcome,
                    count,
                    first.stream().map(AttemptSample::spell).toList(),
                    ends.stream()
                            .map(end -> Values.clip(Terminals.harmless(end), LONGEST_TEXT))
                            .toList());
        }
    }

    boolean notable() {
        return replay || cause != null;
    }

    /** Bindings become text, which a browser can show without rounding their numbers. */
    String json() {
        return Json.write(Value.Obj.of(Map.ofEntries(
                Map.entry("at", Value.Num.of(atMillis)),
                Map.entry("flow", new Value.Str(flow)),
                Map.entry("stage", new Value.Str(stage)),
                Map.entry("lane", Value.Num.of(lane)),
                Map.entry("txid", Value.Num.of(txid)),
                Map.entry("outcome", new Value.Str(outcome)),
                Map.entry("replay", Value.Bool.of(replay)),
                Map.entry("cause", cause == null ? Value.NULL : text(Terminals.harmless(cause))),
                Map.entry("groups", list(groups, AttemptSample::json)),
                Map.entry("progressTxid", Value.Num.of(progressTxid)),
                Map.entry("progressDone", Value.Num.of(progressDone)))));
    }

    private static Value json(Group group) {
        return Value.Obj.of(Map.of(
                "outcome",
                new Value.Str(group.outcome()),
                "count",
                Value.Num.of(group.count()),
                "first",
                list(group.first(), Value.Str::new),
                "ends",
                list(group.ends(), Value.Str::new)));
    }

    private static String spell(Value.Obj bindings) {
        return Values.clip(
                bindings.fields().entrySet().stream()
                        .map(binding -> binding.getKey() + "=" + Json.write(binding.getValue()))
                        .collect(Collectors.joining(" ")),
                LONGEST_TEXT);
    }

    private static Value text(String text) {
        return new Value.Str(Values.clip(text, LONGEST_TEXT));
    }

    private static <T> Value list(List<T> items, Function<T, Value> json) {
        return Value.Seq.of(items.stream().map(json).toList());
    }
}
