package io.klaimflow.lang.code;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a step does, as data: one can ask what it evaluates, binds and acts on. An {@code int} named for a continuation is a
 * step's index, or {@link Step#END}.
 */
public sealed interface Op permits Op.Sequential, Op.Located, Compute, Op.Fork, Op.Eval, Op.Call, Op.Atomic {
    /** The steps that the instance, or those it starts, can reach next, a handler and a called proc aside. */
    List<Integer> successors();

    /** Those that the step evaluates. */
    default List<Expression> expressions() {
        return List.of();
    }

    /** The slots that it may give a value. */
    default IntStream binds() {
        return IntStream.empty();
    }

    /** A step with one way on. */
    sealed interface Sequential extends Op
            permits Out, Gather, Each, Sleep, Compute.Let, Compute.NewSpace, Compute.Fail {
        int next();

        @Override
        default List<Integer> successors() {
            return List.of(next());
        }
    }

    /** An action on a locality. */
    sealed interface Located extends Op {
        Place place();
    }

    /** An action that looks for tuples; it removes them if {@code takes}. */
    sealed interface Lookup extends Located {
        Template template();

        boolean takes();

        @Override
        default List<Expression> expressions() {
            return template().actuals();
        }

        @Override
        default IntStream binds() {
            return template().formals().stream().mapToInt(Template.Formal::slot);
        }
    }

    /** A look-up for one match, with a way on for when there is none. */
    sealed interface Match extends Lookup {
        int next();

        int otherwise();

        @Override
        default List<Integer> successors() {
            return List.of(next(), otherwise());
        }
    }

    record Out(List<Expression> fields, Place place, int next) implements Located, Sequential {
        @Override
        public List<Expression> expressions() {
            return fields;
        }
    }

    /** {@code inp} and {@code readp}. */
    record Probe(boolean takes, Template template, Place place, int next, int otherwise) implements Match {}

    /**
     * {@code in} and {@code read}. Without {@code within}, {@code otherwise} is {@link Step#END}.
     *
     * @param by the key of a trigger that has one; it sees the template's bindings
     */
    record Await(
            boolean takes,
            Template template,
            Place place,
            @Nullable Expression within,
            @Nullable Expression by,
            int next,
            int otherwise)
            implements Match {
        @Override
        public List<Expression> expressions() {
            return Stream.of(template.actuals().stream(), Stream.ofNullable(within), Stream.ofNullable(by))
                    .flatMap(some -> some)
                    .toList();
        }
    }

    /** {@code inall} and {@code readall}. */
    record Gather(boolean takes, Template template, Place place, int next) implements Lookup, Sequential {}

    /** @param items the hidden slot that keeps the list until every child has started */
    record Each(int slot, Expression list, int items, int next) implements Sequential {
        @Override
        public List<Expression> expressions() {
            return List.of(list);
        }

        @Override
        public IntStream binds() {
            return IntStream.of(slot, items);
        }
    }

    /** {@code P | Q}: one successor for each operand. */
    record Fork(List<Integer> successors) implements Op {}

    /** The new instance starts at {@code body}, with a copy of the frame. */
    record Eval(int body, Place place, int next) implements Op {
        @Override
        public IntStream binds() {
            return IntStream.of(Scope.SELF_SLOT);
        }

        @Override
        public List<Integer> successors() {
            return List.of(body, next);
        }
    }

    record Call(String name, List<Expression> arguments) implements Op {
        @Override
        public List<Expression> expressions() {
            return arguments;
        }

        @Override
        public List<Integer> successors() {
            return List.of();
        }
    }

    record Sleep(Expression millis, int next) implements Sequential {
        @Override
        public List<Expression> expressions() {
            return List.of(millis);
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
