package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A batch's instances as bytes, for the journal and for the engine. It is JSON Lines of two kinds of row:
 *
 * <pre>
 * ["text id", position, layout, "name", ...]   what the rows with that layout number hold, from here on
 * [layout, value, ..., carried, ...]           an instance
 * </pre>
 *
 * So the payloads of a batch's checkpoints can be joined as they are.
 */
public final class Payload {
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and read once for each instance.
    private record Layout(Text text, Step step, int[] slots) {}

    private Payload() {}

    public static byte[] encode(List<Instance> instances) {
        StringBuilder out = new StringBuilder();
        IdentityHashMap<Step, Integer> layouts = new IdentityHashMap<>();
        for (Instance instance : instances) {
            Integer layout = layouts.get(instance.step);
            if (layout == null) {
                layout = layouts.size();
                layouts.put(instance.step, layout);
                appendLayout(out, instance, layout);
            }
            out.append('[').append(layout.intValue());
            for (Scope.Binding binding : instance.step.scope().bindings()) {
                // Only self can be unset, and it is never null otherwise.
                Json.append(out.append(','), Objects.requireNonNullElse(instance.frame[binding.slot()], Value.NULL));
            }
            if (instance.carried != null) {
                instance.carried.forEach(value -> Json.append(out.append(','), value));
            }
            out.append("]\n");
        }
        return out.toString().getBytes(StandardCharsets.UTF_8);
    }

    private static void appendLayout(StringBuilder out, Instance instance, int layout) {
        List<Value> row = new ArrayList<>(List.of(
                new Value.Str(instance.text.id()), Value.Num.of(instance.step.position()), Value.Num.of(layout)));
        instance.step.scope().bindings().forEach(binding -> row.add(new Value.Str(binding.name())));
        Json.appendTuple(out, row);
        out.append('\n');
    }

    public static List<Instance> decode(byte[] payload, Texts texts) {
        List<Instance> instances = new ArrayList<>();
        Map<Value, Layout> layouts = new HashMap<>();
        Json.parseRows(payload, row -> {
            if (row.get(0) instanceof Value.Str id) {
                layouts.put(row.get(2), readLayout(texts.get(id.value()), row));
            } else {
                instances.add(readInstance(Objects.requireNonNull(layouts.get(row.get(0))), row));
            }
        });
        return instances;
    }

    private static Layout readLayout(Text text, List<Value> row) {
        Step step = text.at(((Value.Num) row.get(1)).value().intValueExact());
        Map<Value, Integer> slots = new HashMap<>();
        step.scope().bindings().forEach(binding -> slots.put(new Value.Str(binding.name()), binding.slot()));
        return new Layout(
                text,
                step,
                row.stream()
                        .skip(3)
                        .mapToInt(name -> Objects.requireNonNull(slots.get(name)))
                        .toArray());
    }

    private static Instance readInstance(Layout layout, List<Value> row) {
        Instance instance = Instance.start(layout.text(), layout.step().index());
        int[] slots = layout.slots();
        for (int i = 0; i < slots.length; i++) {
            instance.frame[slots[i]] = row.get(i + 1);
        }
        if (instance.frame[Scope.SELF_SLOT] instanceof Value.Null) {
            instance.frame[Scope.SELF_SLOT] = null;
        }
        if (row.size() > slots.length + 1) {
            instance.carried = row.subList(slots.length + 1, row.size());
        }
        return instance;
    }
}
