package io.klaimflow.lang.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What stands before a dot. The span of one that has a block covers only what comes before the block. */
public sealed interface Action {
    /** The names that the action itself binds, those in its blocks aside. */
    default List<Name> binds() {
        return List.of();
    }

    /** The blocks that the same instance runs. */
    default List<Sequence> blocks() {
        return List.of();
    }

    /** Whether it is an {@code in}, a {@code read} or a {@code sleep}. */
    default boolean waits() {
        return this instanceof Sleep
                || (this instanceof Lookup lookup && lookup.verb().waits());
    }

    record Out(List<Expr> fields, Name place, Span span) implements Action {}

    /** An action, or the heart of a test. */
    record Lookup(
            Verb verb,
            List<Field> template,
            Name place,
            @Nullable Clause where,
            @Nullable Clause by,
            Span span) implements Action {
        @Override
        public List<Name> binds() {
            return verb == Verb.DELETE ? List.of() : Field.formals(template);
        }
    }

    /** {@code where(value)} or {@code by(value)}, and the place of its word. */
    record Clause(Expr value, Span span) {}

    /** An action, or the heart of a test. */
    record Update(List<Expr> fields, Name place, Span span) implements Action {}

    record Let(Name name, Expr value, Span span) implements Action {
        @Override
        public List<Name> binds() {
            return List.of(name);
        }
    }

    record Each(Name name, Expr list, Span span) implements Action {
        @Override
        public List<Name> binds() {
            return List.of(name);
        }
    }

    record Eval(Sequence body, Name place, Span span) implements Action {}

    record NewLoc(Name name, Span span) implements Action {
        @Override
        public List<Name> binds() {
            return List.of(name);
        }
    }

    record Sleep(Expr millis, Span span) implements Action {}

    record Fail(Expr reason, Span span) implements Action {}

    record Block(Body body) implements Action {
        @Override
        public List<Sequence> blocks() {
            return List.of(body.process());
        }
    }

    record Atomic(Sequence body, Span span) implements Action {
        @Override
        public List<Sequence> blocks() {
            return List.of(body);
        }
    }

    record For(Name name, Expr list, Body body, Span span) implements Action {
        @Override
        public List<Name> binds() {
            return List.of(name);
        }

        @Override
        public List<Sequence> blocks() {
            return List.of(body.process());
        }
    }

    record ForMatches(Lookup matches, Body body) implements Action {
        @Override
        public List<Name> binds() {
            return matches.binds();
        }

        @Override
        public List<Sequence> blocks() {
            return List.of(body.process());
        }
    }

    record Select(List<Body> branches, Span span) implements Action {
        @Override
        public List<Sequence> blocks() {
            return branches.stream().map(Body::process).toList();
        }
    }

    record Try(Body body, @Nullable Lookup until, @Nullable Expr within, Name error, Body recovery, Span span)
            implements Action {
        @Override
        public List<Name> binds() {
            return List.of(error);
        }

        @Override
        public List<Sequence> blocks() {
            return List.of(body.process(), recovery.process());
        }

        public boolean cancels() {
            return until != null || within != null;
        }
    }
}
