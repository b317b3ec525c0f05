package io.klaimflow.runtime.instance;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * A list of instances as bytes, for the journal and for the engine. It is JSON Lines of these kinds of row:
 *
 * <pre>
 * [null, "hash"]                          a large value that the source's store has
 * [null, "hash", value]                   a large value that travels here
 * [{"layout": n, "text": ..., ...}]       what the rows with that layout number hold, from here on
 * [n, id, parent, value, ..., operand, ...]   an instance; only some layouts have the id and the parent
 * [true, "history"]                       what the next instance carries of its history
 * </pre>
 *
 * So the payloads of a batch's checkpoints can be joined as they are.
 *
 * @param references the hashes of the values that the source's store has
 */
public record BatchPayload(List<Instance> instances, Set<String> references) {
    private static final String REFERENCE = "[null,\"";

    private static final String HISTORY = "[true,";

    /** What many instances have in common. */
    private record Layout(
            ProgramText text,
            int step,
            String state,
            boolean identified,
            List<String> names,
            Map<String, String> shared,
            int calls,
            int retries,
            SiteVisits visits) {}

    /** A layout as it is read: the instance without its own values, and the slots that those go to. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and read once for each instance.
    private record Prototype(
            Instance instance, int[] slots, boolean identified, Function<List<Value>, InstanceState> state) {}

    /** @param byReference is asked once for each large value whether its hash is enough */
    public static byte[] encode(List<Instance> instances, SharedValues values, Predicate<String> byReference) {
        StringBuilder out = new StringBuilder();
        Map<Layout, Integer> layouts = new HashMap<>();
        Set<String> large = new LinkedHashSet<>();
        for (Instance instance : instances) {
            Layout layout = layout(instance, values);
            Integer number = layouts.get(layout);
            if (number == null) {
                number = layouts.size();
                layouts.put(layout, number);
                large.addAll(layout.shared().values());
                appendLayout(out, layout, number);
            }
            if (instance.history != null) {
                out.append(HISTORY)
                        .append(Json.quote(instance.history.encode()))
                        .append("]\n");
            }
            appendInstance(out.append('[').append(number.intValue()), instance, layout);
        }
        StringBuilder references = new StringBuilder();
        StringBuilder inline = new StringBuilder();
        for (String hash : large) {
            if (byReference.test(hash)) {
                references.append(REFERENCE).append(hash).append("\"]\n");
            } else {
                Json.append(inline.append(REFERENCE).append(hash).append("\","), values.get(hash));
                inline.append("]\n");
            }
        }
        return (large.isEmpty() ? out : references.append(inline).append(out))
                .toString()
                .getBytes(StandardCharsets.UTF_8);
    }

    private static Layout layout(Instance instance, SharedValues values) {
        List<String> names = new ArrayList<>();
        Map<String, String> shared = Map.of();
        for (Scope.Binding binding : instance.step.scope().bindings()) {
            Value value = instance.frame[binding.slot()];
            if (value != null && SharedValues.isLarge(value)) {
                shared = shared.isEmpty() ? new TreeMap<>() : shared;
                shared.put(binding.name(), values.hash(value));
            } else if (value != null) {
                names.add(binding.name());
            }
        }
        return new Layout(
                instance.text,
                instance.step.index(),
                instance.state.name(),
                instance.id != 0 || instance.parent != null,
                names,
                shared,
                instance.calls,
                instance.retries,
                instance.visits);
    }

    private static void appendLayout(StringBuilder out, Layout layout, int number) {
        Map<String, Value> shared = new HashMap<>();
        layout.shared().forEach((name, hash) -> shared.put(name, new Value.Str(hash)));
        Json.appendTuple(
                out,
                List.of(Value.Obj.of(Map.of(
                        "layout",
                        Value.Num.of(number),
                        "text",
                        new Value.Str(layout.text().id()),
                        "step",
                        Value.Num.of(layout.text().step(layout.step()).position()),
                        "state",
                        new Value.Str(layout.state()),
                        "identified",
                        Value.Bool.of(layout.identified()),
                        "names",
                        Value.Seq.of(layout.names().stream()
                                .<Value>map(Value.Str::new)
                                .toList()),
                        "shared",
                        Value.Obj.of(shared),
                        "calls",
                        Value.Num.of(layout.calls()),
                        "retries",
                        Value.Num.of(layout.retries()),
                        "itinerary",
                        layout.visits().toValue()))));
        out.append('\n');
    }

    private static void appendInstance(StringBuilder out, Instance instance, Layout layout) {
        if (layout.identified()) {
            Json.append(
                    out.append(',').append(instance.id).append(','),
                    instance.parent == null ? Value.NULL : instance.parent.toValue());
        }
        for (Scope.Binding binding : instance.step.scope().bindings()) {
            Value value = instance.frame[binding.slot()];
            if (value != null && !SharedValues.isLarge(value)) {
                Json.append(out.append(','), value);
            }
        }
        instance.state.operands().forEach(value -> Json.append(out.append(','), value));
        out.append("]\n");
    }

    /** It leaves the histories out, whose times differ between two attempts that have the same results. */
    public static long checksum(byte[] payload) {
        CRC32C checksum = new CRC32C();
        int from = 0;
        for (int at = 0; at + 1 < payload.length; at++) {
            if ((at == 0 || payload[at - 1] == '\n') && payload[at + 1] == HISTORY.charAt(1)) {
                checksum.update(payload, from, at - from);
                from = at;
                while (from < payload.length && payload[from] != '\n') {
                    from++;
                }
                from = Math.min(from + 1, payload.length);
            }
        }
        checksum.update(payload, from, payload.length - from);
        return checksum.getValue();
    }

    /** Counts a reference to each value that the payload only names. */
    public static void retain(byte[] payload, SharedValues values) {
        references(payload).forEach(hash -> values.retain(values.get(hash)));
    }

    /** Undoes {@link #retain}. */
    public static void release(byte[] payload, SharedValues values) {
        references(payload).forEach(values::release);
    }

    /** They stand first and have one length, so the rest need not be parsed. */
    private static List<String> references(byte[] payload) {
        List<String> hashes = new ArrayList<>();
        int length = REFERENCE.length() + SharedValues.HASH_CHARS + "\"]\n".length();
        for (int at = 0; at + length <= payload.length; at += length) {
            String line = new String(payload, at, length, StandardCharsets.ISO_8859_1);
            if (!line.startsWith(REFERENCE) || !line.endsWith("\"]\n")) {
                break;
            }
            hashes.add(line.substring(REFERENCE.length(), REFERENCE.length() + SharedValues.HASH_CHARS));
        }
        return hashes;
    }

    public static BatchPayload decode(byte[] bytes, ProgramTexts texts, SharedValues values) {
        BatchPayload payload = new BatchPayload(new ArrayList<>(), new HashSet<>());
        Map<Value, Prototype> layouts = new HashMap<>();
        Deque<HistoryRef> history = new ArrayDeque<>(1);
        Json.parseRows(bytes, row -> {
            Value first = row.get(0);
            if (first instanceof Value.Num) {
                Instance instance = readInstance(Objects.requireNonNull(layouts.get(first)), row);
                instance.history = history.poll();
                payload.instances.add(instance);
            } else if (first instanceof Value.Bool) {
                history.add(HistoryRef.decode(string(row.get(1))));
            } else if (first instanceof Value.Obj layout) {
                layouts.put(field(layout, "layout"), readLayout(layout, texts, values));
            } else if (first instanceof Value.Str text) {
                layouts.put(row.get(2), readLayoutOfFormat1(texts.get(text.value()), row));
            } else if (row.size() == 2) {
                payload.references.add(string(row.get(1)));
            } else {
                values.know(string(row.get(1)), row.get(2));
            }
        });
        return payload;
    }

    private static Prototype readLayout(Value.Obj layout, ProgramTexts texts, SharedValues values) {
        Instance instance = at(texts.get(string(field(layout, "text"))), field(layout, "step"));
        instance.calls = ((Value.Num) field(layout, "calls")).value().intValueExact();
        instance.retries = ((Value.Num) field(layout, "retries")).value().intValueExact();
        instance.visits = SiteVisits.of(field(layout, "itinerary"));
        Map<String, Integer> slots = slots(instance.step);
        ((Value.Obj) field(layout, "shared"))
                .fields()
                .forEach((name, hash) ->
                        instance.frame[Objects.requireNonNull(slots.get(name))] = values.get(string(hash)));
        String state = string(field(layout, "state"));
        return new Prototype(
                instance,
                slots(instance.step, ((Value.Seq) field(layout, "names")).items()),
                ((Value.Bool) field(layout, "identified")).value(),
                operands -> InstanceState.of(state, operands));
    }

    /**
     * Reads {@code ["text id", position, n, "name", ...]}. No migration can rewrite a journal, because other stores hold
     * checksums of its bytes.
     */
    private static Prototype readLayoutOfFormat1(ProgramText text, List<Value> row) {
        Instance instance = at(text, row.get(1));
        String state = text.destination(instance.step, Locality.Service.class).isPresent() ? "calling" : "evaluated";
        return new Prototype(
                instance,
                slots(instance.step, row.subList(3, row.size())),
                false,
                operands -> operands.isEmpty() ? InstanceState.Ready.INSTANCE : InstanceState.of(state, operands));
    }

    private static Instance readInstance(Prototype layout, List<Value> row) {
        Instance instance = layout.instance().copy();
        int next = 1;
        if (layout.identified()) {
            instance.id = ((Value.Num) row.get(1)).value().longValueExact();
            instance.parent = row.get(2) instanceof Value.Null ? null : Parent.of(row.get(2));
            next = 3;
        }
        for (int slot : layout.slots()) {
            instance.frame[slot] = row.get(next++);
        }
        // Format 1 wrote null for a self that has no value.
        if (instance.frame[Scope.SELF_SLOT] instanceof Value.Null) {
            instance.frame[Scope.SELF_SLOT] = null;
        }
        instance.state = layout.state().apply(row.subList(next, row.size()));
        return instance;
    }

    private static Instance at(ProgramText text, Value position) {
        return Instance.start(
                text, text.at(((Value.Num) position).value().intValueExact()).index());
    }

    private static Map<String, Integer> slots(Step step) {
        return step.scope().bindings().stream().collect(Collectors.toMap(Scope.Binding::name, Scope.Binding::slot));
    }

    private static int[] slots(Step step, List<Value> names) {
        Map<String, Integer> slots = slots(step);
        return names.stream()
                .mapToInt(name -> Objects.requireNonNull(slots.get(string(name))))
                .toArray();
    }

    private static Value field(Value.Obj object, String name) {
        return Objects.requireNonNull(object.fields().get(name));
    }

    private static String string(Value value) {
        return ((Value.Str) value).value();
    }
}
