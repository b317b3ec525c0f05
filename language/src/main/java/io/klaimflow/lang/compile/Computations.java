package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.eval.Operands;
import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The steps that touch only the frame. Each does whatever can fail before it changes anything. */
final class Computations {
    private Computations() {}

    static Op let(int slot, Expression value, int next) {
        return new Op.Compute(
                (frame, ambient) -> {
                    frame[slot] = value.evaluate(frame, ambient);
                    return next;
                },
                List.of(next));
    }

    static Op newloc(int slot, int next) {
        return let(
                slot,
                (frame, ambient) ->
                        new Value.Str("~" + ambient.uuid().toString().replace("-", "")),
                next);
    }

    static Op branch(Expression test, int then, int otherwise) {
        return new Op.Compute(
                (frame, ambient) -> Operands.bool(test.evaluate(frame, ambient), "if") ? then : otherwise,
                List.of(then, otherwise));
    }

    /** The slots of a {@code for}: its variable, its list, and the index of the element that the variable holds. */
    record Loop(int variable, int items, int index) {
        Op enter(Expression list, int body, int after) {
            return new Op.Compute(
                    (frame, ambient) -> visit(frame, list.evaluate(frame, ambient), 0) ? body : after,
                    List.of(body, after));
        }

        Op repeat(int body, int after) {
            return new Op.Compute(
                    (frame, ambient) -> {
                        Value.Num done = (Value.Num) Objects.requireNonNull(frame[index]);
                        return visit(
                                        frame,
                                        Objects.requireNonNull(frame[items]),
                                        done.value().intValue() + 1)
                                ? body
                                : after;
                    },
                    List.of(body, after));
        }

        private boolean visit(@Nullable Value[] frame, Value list, int position) {
            List<Value> elements = Operands.list(list, "for");
            boolean there = position < elements.size();
            frame[items] = there ? list : null;
            frame[index] = there ? Value.Num.of(position) : null;
            if (there) {
                frame[variable] = elements.get(position);
            }
            return there;
        }
    }

    /** A name that the body of a {@code try} may bind again, and the hidden one that keeps its value meanwhile. */
    record Saved(int slot, int copy) {}

    /** The two ends of a {@code try}: the step that enters it, and its handler. */
    record Catch(List<Saved> saved, int errorSlot, Edge recovery) implements Handler {
        Op save(int body) {
            return new Op.Compute(
                    (frame, ambient) -> {
                        for (Saved name : saved) {
                            frame[name.copy()] = frame[name.slot()];
                        }
                        return body;
                    },
                    List.of(body));
        }

        @Override
        public int next() {
            return recovery.target();
        }

        @Override
        public void enter(@Nullable Value[] frame, String message, int line) {
            for (Saved name : saved) {
                frame[name.slot()] = frame[name.copy()];
            }
            frame[errorSlot] = Value.Obj.of(Map.of("message", new Value.Str(message), "line", Value.Num.of(line)));
        }
    }
}
