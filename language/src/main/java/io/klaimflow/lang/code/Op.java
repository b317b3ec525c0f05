package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a step does. An {@code int} named for a continuation is a step's index, or {@link Step#END}. */
public sealed interface Op {
    /** The steps that the instance, or those it starts, can reach next, a handler and a called proc aside. */
    List<Integer> successors();

    /** An action on a locality. */
    sealed interface Located extends Op {
        Place place();
    }

    /** An action that looks for tuples; it removes them if {@code takes}. */
    sealed interface Lookup extends Located {
        Template template();

        boolean takes();
    }

    record Out(List<Expression> fields, Place place, int next) implements Located {
        @Override
        public List<Integer> successors() {
            return List.of(next);
        }
    }

    /** {@code inp} and {@code readp}. */
    record Probe(boolean takes, Template template, Place place, int next, int otherwise) implements Lookup {
        @Override
        public List<Integer> successors() {
            return List.of(next, otherwise);
        }
    }

    /** {@code in} and {@code read}. Without {@code within}, {@code otherwise} is {@link Step#END}. */
    record Await(
            boolean takes,
            Template template,
            Place place,
            @Nullable Expression within,
            int next,
            int otherwise) implements Lookup {
        @Override
        public List<Integer> successors() {
            return List.of(next, otherwise);
        }
    }

    /** {@code inall} and {@code readall}. */
    record Gather(boolean takes, Template template, Place place, int next) implements Lookup {
        @Override
        public List<Integer> successors() {
            return List.of(next);
        }
    }

    /** What touches only the bindings: {@code let}, {@code if}, {@code newloc}, entering {@code try}, {@code for}. */
    record Compute(Transition transition, List<Integer> successors) implements Op {
        @FunctionalInterface
        public interface Transition {
            /** Changes the frame and gives the next step. One that fails leaves the frame as it was. */
            int apply(@Nullable Value[] frame, Ambient ambient);
        }
    }

    record Each(int slot, Expression list, int next) implements Op {
        @Override
        public List<Integer> successors() {
            return List.of(next);
        }
    }

    /** {@code P | Q}: one successor for each operand. */
    record Fork(List<Integer> successors) implements Op {}

    /** The new instance starts at {@code body}, with a copy of the frame. */
    record Eval(int body, Place place, int next) implements Op {
        @Override
        public List<Integer> successors() {
            return List.of(body, next);
        }
    }

    record Call(String name, List<Expression> arguments) implements Op {
        @Override
        public List<Integer> successors() {
            return List.of();
        }
    }

    record Sleep(Expression millis, int next) implements Op {
        @Override
        public List<Integer> successors() {
            return List.of(next);
        }
    }

    /**
     * The block is the steps after this one, up to and including index {@code last}; an edge out of that range leaves it.
     * The bodies of its {@code eval}s lie in the range but are not part of it.
     *
     * @param actions the indexes of the block's actions on localities, those of nested blocks included
     */
    record Atomic(int body, int last, List<Integer> actions) implements Op {
        @Override
        public List<Integer> successors() {
            return List.of(body);
        }
    }
}
