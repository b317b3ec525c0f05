package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Ambient;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.StoredInstance;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A running process: a step and the bindings there. It has no stack. */
public final class Instance {
    private static final int LONGEST_SHOWN = 200;

    /** @param pattern as its matches lie in the table */
    public record Awaited(Space space, Pattern pattern) {}

    Text text;
    Step step;

    @Nullable
    Value[] frame;

    /** See {@link StoredInstance#carried}. */
    @Nullable
    List<Value> carried;

    /** Its place in the batch, or its parent's. Instances take each step in this order. */
    int order;

    Instance(Text text, Step step, @Nullable Value[] frame) {
        this.text = text;
        this.step = step;
        this.frame = frame;
    }

    /** A new instance of a top-level process. */
    public static Instance start(Text text, int entry) {
        Step step = text.step(entry);
        return new Instance(text, step, new Value[step.scope().frameSize()]);
    }

    public Text text() {
        return text;
    }

    public Step step() {
        return step;
    }

    /** The fields of the {@code out} that it stands at, which an earlier stage has evaluated. */
    public List<Value> journalledArguments() {
        return Objects.requireNonNull(carried);
    }

    public Instance copy() {
        Instance copy = new Instance(text, step, frame.clone());
        copy.carried = carried;
        copy.order = order;
        return copy;
    }

    long weight() {
        long weight = 0;
        for (Value value : frame) {
            weight += value == null ? 0 : value.weight();
        }
        return weight;
    }

    /** The tuples that a stored instance waits for, unless it only sleeps. */
    public Optional<Awaited> awaited() {
        if (!(step.op() instanceof Op.Await await)) {
            return Optional.empty();
        }
        Target target = target(await.place());
        return Optional.of(new Awaited(
                target.space(), target.wrap(new Pattern(await.template().shape(), Objects.requireNonNull(carried)))));
    }

    void moveTo(int index) {
        step = text.step(index);
        carried = null;
    }

    Target target(Place place) {
        return text.target(place, frame);
    }

    List<Value> evaluate(List<Expression> expressions, Ambient ambient) {
        Value[] values = new Value[expressions.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = expressions.get(i).evaluate(frame, ambient);
        }
        return Arrays.asList(values);
    }

    void bind(Template template, List<Value> tuple) {
        for (Template.Formal formal : template.formals()) {
            frame[formal.slot()] = tuple.get(formal.field());
        }
    }

    /** The bindings that the program can name, with long values cut short. */
    public Value.Obj shown() {
        Map<String, Value> shown = new HashMap<>();
        for (Scope.Binding binding : step.scope().bindings()) {
            show(shown, binding.hidden() ? null : frame[binding.slot()], binding.name());
        }
        if (step.op() instanceof Op.Lookup lookup) {
            lookup.template().formals().forEach(formal -> show(shown, frame[formal.slot()], formal.name()));
        }
        return Value.Obj.of(shown);
    }

    private static void show(Map<String, Value> shown, @Nullable Value value, String name) {
        if (value != null) {
            shown.put(name, value.weight() > LONGEST_SHOWN ? new Value.Str(Json.excerpt(value)) : value);
        }
    }

    public StoredInstance store() {
        StringBuilder bindings = new StringBuilder("{");
        for (Scope.Binding binding : step.scope().bindings()) {
            Value value = frame[binding.slot()];
            if (value != null) {
                // Names need no escapes.
                bindings.append(bindings.length() > 1 ? ",\"" : "\"")
                        .append(binding.name())
                        .append("\":");
                Json.append(bindings, value);
            }
        }
        return new StoredInstance(
                text.id(),
                step.position(),
                bindings.append('}').toString(),
                carried == null ? null : Json.writeTuple(carried));
    }

    public static Instance restore(StoredInstance stored, Texts texts) {
        Text text = texts.get(stored.text());
        Instance instance = start(text, text.at(stored.position()).index());
        Map<String, Value> bindings = Json.parseFields(stored.bindings());
        for (Scope.Binding binding : instance.step.scope().bindings()) {
            instance.frame[binding.slot()] = bindings.get(binding.name());
        }
        instance.carried = stored.carried() == null ? null : Json.parseRow(stored.carried());
        return instance;
    }
}
