package io.klaimflow.runtime.history;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.code.Term;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SecretMask;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.SecretNames;
import io.klaimflow.runtime.site.Endpoints;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keeps what a service's settings call unrecorded out of events; see {@link Service#unrecordedFields}. */
final class Redaction {
    private static final int MOST_PARTS = 500;
    private static final Value MASKED = new Value.Str(SecretMask.MASK);

    private final Endpoints endpoints;
    private @Nullable ProgramText text;
    private Set<String> names = Set.of();

    Redaction(Endpoints endpoints) {
        this.endpoints = endpoints;
    }

    /** @param isTuple whether the values are a tuple of the step's locality */
    List<Value> apply(Instance instance, Step step, List<Value> values, boolean isTuple) {
        if (!instance.text.equals(text)) {
            text = instance.text;
            names = instance.text.secretNames(endpoints.unrecordedFields());
        }
        if (names.isEmpty() || values.isEmpty()) {
            return values;
        }
        Map<String, Value> known = instance.visibleBindings();
        if (step.op() instanceof Op.Lookup lookup) {
            lookup.template().formals().forEach(formal -> Optional.ofNullable(instance.frame[formal.slot()])
                    .ifPresent(value -> known.put(formal.name(), value)));
        }
        // Searching a long list at each of its elements would take quadratic time. The element that is in use has its
        // own name.
        known.values().removeIf(value -> value.parts() > MOST_PARTS);
        List<Value> hidden = isTuple
                ? List.of()
                : known.keySet().stream()
                        .filter(names::contains)
                        .map(known::get)
                        .toList();
        List<String> fields = IntStream.range(0, values.size())
                .mapToObj(i -> isTuple && step.op() instanceof Op.Located action
                        ? SecretNames.field(action.place(), i, values.size())
                        : " " + i)
                .toList();
        IntStream.range(0, values.size()).forEach(i -> known.put(fields.get(i), values.get(i)));
        SecretMask mask = new SecretMask(names, known);
        return IntStream.range(0, values.size())
                .mapToObj(i -> hidden.contains(values.get(i)) ? MASKED : masked(mask, fields.get(i), values.get(i)))
                .toList();
    }

    private static Value masked(SecretMask mask, String name, Value value) {
        try {
            return mask.field(name, value);
        } catch (Failure tooLarge) {
            // A mask can be longer than what it hides.
            return MASKED;
        }
    }

    /** Whether the trigger's key is made of something unrecorded. Ask it after {@link #apply} has had the trigger's tuple. */
    boolean hidesKey(Instance instance) {
        if (names.isEmpty() || !(instance.step.op() instanceof Op.Await head) || head.by() == null) {
            return false;
        }
        Set<Integer> slots = head.template().formals().stream()
                .filter(formal -> names.contains(formal.name()))
                .map(Template.Formal::slot)
                .collect(Collectors.toSet());
        return mentions(head.by().term(), slots);
    }

    private boolean mentions(Term term, Set<Integer> slots) {
        return (term instanceof Term.Variable variable && slots.contains(variable.slot()))
                || (term instanceof Term.Constant constant
                        && constant.value() instanceof Value.Str field
                        && names.contains(field.value()))
                || term.operands().stream().anyMatch(operand -> mentions(operand, slots));
    }

    List<Value> withoutUrlFields(String service, List<Value> request) {
        Set<String> fields = endpoints.service(service).urlFields();
        return fields.isEmpty()
                ? request
                : request.stream()
                        .map(value -> value instanceof Value.Obj object ? without(object, fields) : MASKED)
                        .toList();
    }

    private static Value without(Value.Obj object, Set<String> fields) {
        Map<String, Value> kept = new HashMap<>(object.fields());
        kept.keySet().removeAll(fields);
        return Value.Obj.of(kept);
    }
}
