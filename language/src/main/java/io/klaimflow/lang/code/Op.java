package io.klaimflow.lang.code;

import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a step does, as data: one can ask what it evaluates, binds and acts on. An {@code int} named for a continuation is a
 * step's index, or {@link Step#END}.
 */
public sealed interface Op
        permits Op.Sequential, Op.Located, Compute, Op.Fork, Op.Eval, Op.Call, Op.Atomic, Op.Select, Op.Join {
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
            permits Out, Gather, Each, Sleep, Leave, Compute.Let, Compute.NewSpace, Compute.Fail {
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

        /** Whether it can alter its locality. */
        default boolean changes() {
            return takes();
        }

        @Override
        default List<Expression> expressions() {
            Condition where = template().where();
            return where == null
                    ? template().actuals()
                    : Stream.concat(template().actuals().stream(), Stream.of(where.test()))
                            .toList();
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
            return Stream.of(Match.super.expressions().stream(), Stream.ofNullable(within), Stream.ofNullable(by))
                    .flatMap(some -> some)
                    .toList();
        }
    }

    /** {@code inall} and {@code readall}. */
    record Gather(boolean takes, Template template, Place place, int next) implements Lookup, Sequential {}

    /** @param template finds the row: it has the key's fields, and takes any value for the others */
    record Update(List<Expression> fields, Template template, Place place, int next, int otherwise) implements Match {
        @Override
        public boolean takes() {
            return false;
        }

        @Override
        public boolean changes() {
            return true;
        }

        @Override
        public List<Expression> expressions() {
            return fields;
        }
    }

    /**
     * Goes over the matches that were there when it began.
     *
     * @param cursor the hidden slot that says how far it has come
     * @param saved the names that its {@code where} reads and that the body of its {@code for} may bind again
     * @param body where each match goes on
     * @param after where the instance goes on after the last
     */
    record Scan(Kind kind, Template template, Place place, int cursor, List<Handler.Saved> saved, int body, int after)
            implements Lookup {
        public enum Kind {
            EACH,
            DELETE,
            FOR,
            /** The closing brace of a {@code for}. */
            REPEAT
        }

        @Override
        public boolean takes() {
            return kind == Kind.DELETE;
        }

        @Override
        public List<Integer> successors() {
            return List.of(body, after);
        }

        @Override
        public IntStream binds() {
            return takes() ? IntStream.empty() : Lookup.super.binds();
        }
    }

    /**
     * An instance waits here for all branches at once, and never stands at their first steps.
     *
     * @param successors each branch's {@link Await} or {@link Sleep}
     * @param saved the names that those bind again in a branch that joins
     */
    record Select(List<Integer> successors, List<Handler.Saved> saved) implements Op {}

    /**
     * Begins a block that other instances run: one that joins, or a {@code try} that can be cancelled. The instance rests here
     * until they have ended, which each does by {@link Step#END}.
     *
     * @param last the index of the body's last step
     * @param restored what a {@link Select} has saved
     */
    record Join(
            int body,
            int last,
            int next,
            List<Handler.Saved> restored,
            @Nullable Guard guard) implements Op {
        /** Whether nothing is left to do after the block, so that no instance need wait for it. */
        public boolean isTail() {
            return guard == null && next == Step.END;
        }

        /** The steps at which the instance can go on, and that of {@code until}. */
        public List<Integer> exits() {
            return guard == null ? List.of(next) : List.of(next, guard.handler().next(), guard.until());
        }

        @Override
        public List<Integer> successors() {
            return Stream.concat(Stream.of(body), exits().stream()).toList();
        }

        @Override
        public List<Expression> expressions() {
            return guard == null || guard.within() == null ? List.of() : List.of(guard.within());
        }

        @Override
        public IntStream binds() {
            return IntStream.concat(
                    restored.stream().mapToInt(Handler.Saved::slot),
                    guard == null
                            ? IntStream.empty()
                            : IntStream.of(guard.handler().errorSlot()));
        }
    }

    /**
     * What makes a {@link Join} a {@code try}.
     *
     * @param until the index of an {@link Await} that no instance ever stands at, or {@link Step#END}
     * @param parentSlot is there if the body does not join, and so ends in a {@link Leave}
     */
    record Guard(Handler handler, int until, @Nullable Expression within, OptionalInt parentSlot) {}

    /**
     * The closing brace of a {@link Join} whose one child goes on with its own bindings, in place of the instance that began it.
     *
     * @param parentSlot the hidden slot that keeps that instance's parent
     */
    record Leave(int parentSlot, int next) implements Sequential {}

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
