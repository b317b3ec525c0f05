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

    record Out(List<Expr> fields, Name place, Span span) implements Action {}

    /** An action, or the heart of a test. */
    record Lookup(
            Verb verb,
            List<Field> template,
            Name place,
            @Nullable By by,
            Span span) implements Action {
        @Override
        public List<Name> binds() {
            return Field.formals(template);
        }
    }

    /** {@code by(key)}, and the place of its word. */
    record By(Expr key, Span span) {}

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

    record Block(Sequence body) implements Action {
        @Override
        public List<Sequence> blocks() {
            return List.of(body);
        }
    }

    record Atomic(Sequence body, Span span) implements Action {
        @Override
        public List<Sequence> blocks() {
            return List.of(body);
        }
    }

    record For(Name name, Expr list, Sequence body, Span span, int closingBrace) implements Action {
        @Override
        public List<Name> binds() {
            return List.of(name);
        }

        @Override
        public List<Sequence> blocks() {
            return List.of(body);
        }
    }

    record Try(Sequence body, Name error, Sequence recovery, Span span) implements Action {
        @Override
        public List<Name> binds() {
            return List.of(error);
        }

        @Override
        public List<Sequence> blocks() {
            return List.of(body, recovery);
        }
    }
}
