package io.klaimflow.runtime.instance;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.EventLog;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.program.SpaceRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A running process: a step and the bindings there. It has no stack. One thread at a time uses it. */
public final class Instance {
    private static final int LONGEST_SHOWN = 200;

    /**
     * @param step the {@code in} or {@code read}
     * @param pattern as its matches lie in the table
     */
    public record Awaited(Step step, SpaceRef target, Pattern pattern) {
        public Op.Await op() {
            return (Op.Await) step.op();
        }

        public Space space() {
            return target.space();
        }
    }

    public ProgramText text;
    public Step step;
    public @Nullable Value[] frame;
    public InstanceState state = InstanceState.Ready.INSTANCE;

    /** 0 until it needs one: when it first comes to rest, or gets a key. */
    public long id;

    /** Null unless it holds a key, or a block waits for it. While it is {@link InstanceState.Claimed}, this names the key that it wants. */
    public @Nullable Parent parent;

    public SiteVisits visits = SiteVisits.START;

    /** How many {@code proc} calls it has made since its last pause, those of the instance that started it included. */
    public int calls;

    /** Its place in the batch, or that of the instance that started it. */
    public int order;

    /** What it has brought of its history, until a transaction takes it up. */
    public @Nullable HistoryRef history;

    /** Where that transaction adds to its history. */
    public @Nullable EventLog log;

    /** How often it has been retried as a dead letter at this step. */
    public int retries;

    private Instance(ProgramText text, Step step, @Nullable Value[] frame) {
        this.text = text;
        this.step = step;
        this.frame = frame;
    }

    /** An instance with nothing bound. */
    public static Instance start(ProgramText text, int entry) {
        Step step = text.step(entry);
        return new Instance(text, step, new Value[step.scope().frameSize()]);
    }

    /** The same instance, to be changed without changing this object. */
    public Instance copy() {
        Instance copy = child();
        copy.state = state;
        copy.id = id;
        copy.history = history;
        copy.retries = retries;
        return copy;
    }

    /** A new instance with the same bindings and parent. */
    public Instance child() {
        Instance child = new Instance(text, step, frame.clone());
        child.parent = parent;
        child.visits = visits;
        child.calls = calls;
        child.order = order;
        child.log = log;
        return child;
    }

    public void moveTo(int index) {
        step = text.step(index);
        state = InstanceState.Ready.INSTANCE;
        retries = 0;
    }

    /** Becomes the {@code proc}, which has a body. */
    public void become(ProgramTexts.Callee callee, List<? extends @Nullable Value> arguments) {
        Value self = frame[Scope.SELF_SLOT];
        text = callee.text();
        moveTo(callee.proc().entry());
        frame = new Value[step.scope().frameSize()];
        frame[Scope.SELF_SLOT] = self;
        for (int i = 0; i < arguments.size(); i++) {
            frame[callee.proc().slots().get(i)] = arguments.get(i);
        }
    }

    /** The tuples that it waits for, in the order of the text. */
    public List<Awaited> awaited() {
        return awaited(state.operands());
    }

    /** The same, if the actual fields of its step's templates have these values. */
    public List<Awaited> awaited(List<Value> operands) {
        List<Awaited> all = new ArrayList<>(1);
        int from = 0;
        for (Step await : text.awaits(step)) {
            Op.Await op = (Op.Await) await.op();
            SpaceRef target = target(op.place());
            int to = from + op.template().actuals().size();
            List<Value> key = to - from == operands.size() ? operands : operands.subList(from, to);
            all.add(new Awaited(
                    await, target, target.wrap(new Pattern(op.template().shape(), key))));
            from = to;
        }
        return all;
    }

    public Nesting nesting() {
        return parent == null ? Nesting.NONE : parent.nesting();
    }

    /** Something at the same step that has no bindings, and that no parent counts. */
    public Instance blank(InstanceState newState, @Nullable Parent newParent) {
        Instance blank = start(text, step.index());
        blank.state = newState;
        blank.parent = newParent;
        blank.order = order;
        return blank;
    }

    public SpaceRef target(Place place) {
        return text.target(place, frame);
    }

    public List<Value> evaluate(List<Expression> expressions, EvaluationContext ambient) {
        Value[] values = new Value[expressions.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = expressions.get(i).evaluate(frame, ambient);
        }
        return Arrays.asList(values);
    }

    public void bind(Template template, List<Value> tuple) {
        for (Template.Formal formal : template.formals()) {
            frame[formal.slot()] = tuple.get(formal.field());
        }
    }

    /** Those in its step's scope, by name, the hidden ones included. */
    public Map<String, Value> bindings() {
        Map<String, Value> bindings = new LinkedHashMap<>();
        for (Scope.Binding binding : step.scope().bindings()) {
            Value value = frame[binding.slot()];
            if (value != null) {
                bindings.put(binding.name(), value);
            }
        }
        return bindings;
    }

    /** Those that the program's author named. */
    public Map<String, Value> visibleBindings() {
        Map<String, Value> bindings = bindings();
        step.scope().bindings().stream()
                .filter(Scope.Binding::hidden)
                .forEach(binding -> bindings.remove(binding.name()));
        return bindings;
    }

    /** Of its visible bindings; see {@link ProgramText#secretNames}. */
    public SecretMask mask(Map<String, Set<String>> secretFields) {
        return new SecretMask(text.secretNames(secretFields), visibleBindings());
    }

    /** The bindings that the program can name, with secrets masked and long values cut short. */
    public Value.Obj shown(Map<String, Set<String>> secretFields) {
        Map<String, Value> bindings = visibleBindings();
        if (step.op() instanceof Op.Lookup lookup) {
            for (Template.Formal formal : lookup.template().formals()) {
                Value value = frame[formal.slot()];
                if (value != null) {
                    bindings.put(formal.name(), value);
                }
            }
        }
        Map<String, Value> shown = new SecretMask(text.secretNames(secretFields), bindings).bindings();
        shown.replaceAll((name, value) -> value.weight() > LONGEST_SHOWN ? new Value.Str(Json.excerpt(value)) : value);
        return Value.Obj.of(shown);
    }

    /** Gives the row, and counts its references to large values. */
    public StoredInstance store(SharedValues values) {
        StringBuilder small = new StringBuilder("{");
        Map<String, String> shared = Map.of();
        for (Scope.Binding binding : step.scope().bindings()) {
            Value value = frame[binding.slot()];
            if (value != null && SharedValues.isLarge(value)) {
                shared = shared.isEmpty() ? new TreeMap<>() : shared;
                shared.put(binding.name(), values.retain(value));
            } else if (value != null) {
                // Names need no escapes.
                small.append(small.length() > 1 ? ",\"" : "\"")
                        .append(binding.name())
                        .append("\":");
                Json.append(small, value);
            }
        }
        return new StoredInstance(
                id, parent, text.id(), step.position(), small.append('}').toString(), shared, state, history, retries);
    }

    /** Reads a row. Whoever removes the row must also {@link SharedValues#release} it. */
    public static Instance restore(StoredInstance stored, ProgramText text, SharedValues values) {
        Instance instance = start(text, text.at(stored.position()).index());
        Map<String, Value> bindings = Json.parseFields(stored.bindings());
        stored.shared().forEach((name, hash) -> bindings.put(name, values.get(hash)));
        for (Scope.Binding binding : instance.step.scope().bindings()) {
            instance.frame[binding.slot()] = bindings.get(binding.name());
        }
        instance.state = stored.state();
        instance.id = stored.id();
        instance.parent = stored.parent();
        instance.history = stored.history();
        instance.retries = stored.retries();
        return instance;
    }
}
