package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Operands;
import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A step that touches only the bindings. */
public sealed interface Compute extends Op {
    /** Changes the frame and gives the next step. One that fails leaves the frame as it was. */
    int apply(@Nullable Value[] frame, EvaluationContext ambient);

    record Let(int slot, Expression value, int next) implements Compute, Sequential {
        @Override
        public int apply(@Nullable Value[] frame, EvaluationContext ambient) {
            frame[slot] = value.evaluate(frame, ambient);
            return next;
        }

        @Override
        public List<Expression> expressions() {
            return List.of(value);
        }

        @Override
        public IntStream binds() {
            return IntStream.of(slot);
        }
    }

    record NewSpace(int slot, int next) implements Compute, Sequential {
        @Override
        public int apply(@Nullable Value[] frame, EvaluationContext ambient) {
            frame[slot] = new Value.Str("~" + ambient.uuid().toString().replace("-", ""));
            return next;
        }

        @Override
        public IntStream binds() {
            return IntStream.of(slot);
        }
    }

    /** {@code fail}. No instance takes its edge, which only keeps what follows it in the graph. */
    record Fail(Expression reason, int line, int next) implements Compute, Sequential {
        @Override
        public int apply(@Nullable Value[] frame, EvaluationContext ambient) {
            throw Failure.raised(reason.evaluate(frame, ambient), line);
        }

        @Override
        public List<Expression> expressions() {
            return List.of(reason);
        }
    }

    /** An {@code if} that tests an expression. */
    record Branch(Expression test, int then, int otherwise) implements Compute {
        @Override
        public int apply(@Nullable Value[] frame, EvaluationContext ambient) {
            return holds(frame, ambient) ? then : otherwise;
        }

        public boolean holds(@Nullable Value[] frame, EvaluationContext ambient) {
            return Operands.bool(test.evaluate(frame, ambient), "if");
        }

        @Override
        public List<Integer> successors() {
            return List.of(then, otherwise);
        }

        @Override
        public List<Expression> expressions() {
            return List.of(test);
        }
    }

    /** The slots of a {@code for}: its variable, its list, and the index of the element that the variable holds. */
    record Loop(int variable, int items, int index) {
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

    /** The beginning of a {@code for}. */
    record For(Loop loop, Expression list, int body, int after) implements Compute {
        @Override
        public int apply(@Nullable Value[] frame, EvaluationContext ambient) {
            return loop.visit(frame, list.evaluate(frame, ambient), 0) ? body : after;
        }

        @Override
        public List<Integer> successors() {
            return List.of(body, after);
        }

        @Override
        public List<Expression> expressions() {
            return List.of(list);
        }

        @Override
        public IntStream binds() {
            return IntStream.of(loop.variable(), loop.items(), loop.index());
        }
    }

    /** The closing brace of a {@code for}. */
    record Repeat(Loop loop, int body, int after) implements Compute {
        @Override
        public int apply(@Nullable Value[] frame, EvaluationContext ambient) {
            Value.Num done = (Value.Num) Objects.requireNonNull(frame[loop.index()]);
            Value list = Objects.requireNonNull(frame[loop.items()]);
            return loop.visit(frame, list, done.value().intValue() + 1) ? body : after;
        }

        @Override
        public List<Integer> successors() {
            return List.of(body, after);
        }

        @Override
        public IntStream binds() {
            return IntStream.of(loop.variable(), loop.index());
        }
    }

    /** The beginning of a {@code try}, which keeps the bindings that its handler will put back. */
    record Try(Handler handler, int body) implements Compute {
        @Override
        public int apply(@Nullable Value[] frame, EvaluationContext ambient) {
            Handler.Saved.keep(handler.saved(), frame);
            return body;
        }

        @Override
        public List<Integer> successors() {
            return List.of(body);
        }
    }
}
