package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Ending;
import io.klaimflow.lang.syntax.Expr;
import io.klaimflow.lang.syntax.Name;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Sequence;
import io.klaimflow.lang.syntax.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lays down the steps of one top-level process or one proc, which has a frame of its own. */
final class ProcessCompiler {
    private static final int EVAL_SOURCE_CHARS = 80;

    /**
     * What stands around the place being compiled, back to the nearest {@code eval}.
     *
     * @param located the indexes of the instance's actions on localities so far
     */
    private record Surroundings(@Nullable Supplier<Handler> handler, int loops, int tries, List<Integer> located) {
        static Surroundings none() {
            return new Surroundings(null, 0, 0, new ArrayList<>());
        }
    }

    private final Compiler program;
    private final SlotTable names = new SlotTable();
    private final ExpressionCompiler expressions;
    private final StepList steps;
    private Surroundings around = Surroundings.none();

    /** Whether every way to the place being compiled goes through a {@code fail}. */
    private boolean hasFailed;

    ProcessCompiler(Compiler program, int firstIndex) {
        this.program = program;
        this.expressions = new ExpressionCompiler(program, names);
        this.steps = new StepList(firstIndex);
    }

    /** Binds what a proc begins with, and gives the slots of its parameters. */
    List<Integer> parameters(List<Name> parameters) {
        names.push(Name.SELF);
        parameters.forEach(parameter -> names.bind(parameter.text()));
        return parameters.stream()
                .map(parameter -> names.slot(parameter.text()))
                .toList();
    }

    List<Step> compile(Sequence process) {
        sequence(process);
        return steps.finish(program.source, names.frameSize());
    }

    private void sequence(Sequence sequence) {
        for (Action action : sequence.actions()) {
            action(action);
        }
        if (sequence.ending() instanceof Ending.If choice) {
            conditional(choice);
        } else if (sequence.ending() instanceof Ending.Parallel parallel) {
            fork(parallel);
        } else if (sequence.ending() instanceof Ending.Call call) {
            List<Expression> arguments = expressions.compile(call.arguments());
            add(call.span(), () -> new Op.Call(call.proc().text(), arguments));
        }
    }

    private void action(Action action) {
        if (action instanceof Action.Out out) {
            List<Expression> fields = expressions.compile(out.fields());
            Supplier<Place> place = expressions.place(out.place());
            addWithNext(out.span(), next -> new Op.Out(fields, place.get(), next));
            around.located().add(steps.lastIndex());
        } else if (action instanceof Action.Lookup lookup) {
            lookup(lookup, null, lookup.span(), new Edge());
        } else if (action instanceof Action.Let let) {
            Expression value = expressions.compile(let.value());
            addWithNext(let.span(), next -> new Compute.Let(slot(let.name()), value, next));
            names.bind(let.name().text());
        } else if (action instanceof Action.Each each) {
            each(each);
        } else if (action instanceof Action.NewLoc fresh) {
            addWithNext(fresh.span(), next -> new Compute.NewSpace(slot(fresh.name()), next));
            names.keep(fresh.name().text());
        } else if (action instanceof Action.Sleep sleep) {
            Expression millis = expressions.compile(sleep.millis());
            addWithNext(sleep.span(), next -> new Op.Sleep(millis, next));
        } else if (action instanceof Action.Fail fail) {
            Expression reason = expressions.compile(fail.reason());
            int line = program.source.line(fail.span().start());
            addWithNext(fail.span(), next -> new Compute.Fail(reason, line, next));
            hasFailed = true;
        } else if (action instanceof Action.Eval eval) {
            eval(eval);
        } else if (action instanceof Action.Atomic atomic) {
            atomic(atomic);
        } else if (action instanceof Action.For loop) {
            loop(loop);
        } else if (action instanceof Action.Try attempt) {
            attempt(attempt);
        } else if (action instanceof Action.Block block) {
            sequence(block.body());
        }
    }

    private void each(Action.Each each) {
        Expression list = expressions.compile(each.list());
        BindingChain before = names.here();
        int items = names.push("each items");
        addWithNext(each.span(), next -> new Op.Each(slot(each.name()), list, items, next));
        names.rewind(before);
        names.bind(each.name().text());
    }

    /** Goes on along the path of a match. */
    private void lookup(Action.Lookup lookup, @Nullable Expr within, Span span, Edge otherwise) {
        Template template = program.isSource(lookup)
                ? expressions.fixedTemplate(lookup.template())
                : expressions.template(lookup.template());
        Supplier<Place> place = expressions.place(lookup.place());
        Expression deadline = within == null ? null : expressions.compile(within);
        boolean takes = lookup.verb().takes();
        Expression key = key(lookup);
        addWithNext(span, next -> switch (lookup.verb()) {
            case IN, READ -> new Op.Await(takes, template, place.get(), deadline, key, next, otherwise.target);
            case INP, READP -> new Op.Probe(takes, template, place.get(), next, otherwise.target);
            case INALL, READALL -> new Op.Gather(takes, template, place.get(), next);
        });
        around.located().add(steps.lastIndex());
        for (Name formal : lookup.binds()) {
            if (names.isBound(formal.text())) {
                program.doubt(
                        formal.span(),
                        Report.quote("!" + formal.text()) + " matches any value and replaces the " + formal.quoted()
                                + " that is already bound",
                        "to match the value that it has, write " + formal.quoted()
                                + " without `!`; to keep both, choose a new name");
            }
            names.bind(formal.text());
        }
    }

    /** The key is evaluated after the match, so it sees names that the step's own scope lacks. */
    private @Nullable Expression key(Action.Lookup lookup) {
        Action.By by = lookup.by();
        if (by == null) {
            return null;
        }
        BindingChain before = names.here();
        lookup.binds().forEach(formal -> names.bind(formal.text()));
        Expression key = expressions.compile(by.key());
        names.rewind(before);
        return key;
    }

    private void conditional(Ending.If choice) {
        Join join = new Join();
        for (Ending.Arm arm : choice.arms()) {
            Edge otherwise = new Edge();
            if (arm.test() instanceof Ending.Match match) {
                lookup(match.lookup(), match.within(), match.span(), otherwise);
            } else if (arm.test() instanceof Ending.Condition condition) {
                Expression test = expressions.compile(condition.value());
                addWithNext(condition.span(), then -> new Compute.Branch(test, then, otherwise.target));
            }
            sequence(arm.then());
            join.endBranch();
            steps.open(otherwise);
        }
        sequence(choice.otherwise());
        join.endLastBranch();
    }

    private void fork(Ending.Parallel parallel) {
        List<Edge> starts = new ArrayList<>();
        add(
                parallel.bar(),
                () -> new Op.Fork(starts.stream().map(start -> start.target).toList()));
        for (Sequence branch : parallel.branches()) {
            Edge start = new Edge();
            starts.add(start);
            instance(start, branch, names.here());
        }
    }

    private void eval(Action.Eval eval) {
        Supplier<Place> place = expressions.place(eval.place());
        Edge body = new Edge();
        Edge next = new Edge();
        String source = program.source.oneLine(eval.span(), EVAL_SOURCE_CHARS);
        add(eval.span().start(), source, () -> new Op.Eval(body.target, place.get(), next.target));
        BindingChain before = names.here();
        names.push(Name.SELF);
        instance(body, eval.body(), before);
        steps.open(next);
    }

    /** Compiles what an instance of its own runs to its end, and comes back to the bindings from before. */
    private void instance(Edge start, Sequence body, BindingChain before) {
        steps.open(start);
        aside(Surroundings.none(), body);
        steps.suspend();
        names.rewind(before);
    }

    private void atomic(Action.Atomic atomic) {
        List<Integer> located = around.located();
        int firstAction = located.size();
        Extent extent = new Extent();
        addWithNext(
                atomic.span(),
                body -> new Op.Atomic(
                        body,
                        extent.lastStep,
                        Collections.unmodifiableList(located.subList(firstAction, extent.endOfActions))));
        inside(new Surroundings(null, around.loops(), around.tries(), located), atomic.body());
        extent.lastStep = steps.lastIndex();
        extent.endOfActions = located.size();
    }

    private void loop(Action.For loop) {
        Expression list = expressions.compile(loop.list());
        int depth = around.loops() + 1;
        String items = "for " + depth + " items";
        String index = "for " + depth + " index";
        Compute.Loop slots = new Compute.Loop(slot(loop.name()), names.slot(items), names.slot(index));
        Edge body = new Edge();
        Edge after = new Edge();
        add(loop.span(), () -> new Compute.For(slots, list, body.target, after.target));

        BindingChain before = names.here();
        names.push(items);
        names.push(index);
        BindingChain betweenRounds = names.here();
        names.bind(loop.name().text());
        steps.open(body);
        aside(new Surroundings(around.handler(), depth, around.tries(), around.located()), loop.body());
        names.rewind(betweenRounds);
        String source = "repeat " + program.source.oneLine(loop.span());
        add(loop.closingBrace(), source, () -> new Compute.Repeat(slots, body.target, after.target));
        names.rewind(before);
        steps.open(after);
    }

    private void attempt(Action.Try attempt) {
        int depth = around.tries() + 1;
        List<Handler.Saved> saved = new ArrayList<>();
        int errorSlot = slot(attempt.error());
        Edge recovery = new Edge();
        Supplier<Handler> handler = () -> new Handler(Collections.unmodifiableList(saved), errorSlot, recovery.target);
        addWithNext(attempt.span(), body -> new Compute.Try(handler.get(), body));

        Join join = new Join();
        for (String name : atRisk(attempt)) {
            saved.add(new Handler.Saved(names.slot(name), names.push("try " + depth + " " + name)));
        }
        inside(new Surroundings(handler, around.loops(), depth, around.located()), attempt.body());
        join.endBranch();
        steps.open(recovery);
        names.bind(attempt.error().text());
        sequence(attempt.recovery());
        join.endLastBranch();
    }

    /** The names that are bound now and that the body may bind again. */
    private Set<String> atRisk(Action.Try attempt) {
        Set<String> rebound = new TreeSet<>();
        attempt.body().forEachAction(action -> {
            for (Name name : action.binds()) {
                if (names.isBound(name.text())) {
                    rebound.add(name.text());
                }
            }
        });
        return program.maySave(rebound.size(), attempt.span()) ? rebound : Set.of();
    }

    private void inside(Surroundings inner, Sequence body) {
        Surroundings outer = around;
        around = inner;
        sequence(body);
        around = outer;
    }

    /** For a body whose {@code fail} says nothing of what follows: a loop may have no round, and a child is another instance. */
    private void aside(Surroundings inner, Sequence body) {
        boolean before = hasFailed;
        inside(inner, body);
        hasFailed = before;
    }

    /** Adds a step, and opens its edge to what is compiled next. */
    private void addWithNext(Span span, IntFunction<Op> op) {
        Edge next = new Edge();
        add(span, () -> op.apply(next.target));
        steps.open(next);
    }

    private void add(Span span, Supplier<Op> op) {
        add(span.start(), program.source.oneLine(span), op);
    }

    private void add(int position, String source, Supplier<Op> op) {
        steps.add(position, source, names.here(), around.handler(), op);
    }

    private int slot(Name name) {
        return names.slot(name.text());
    }

    /** Where an {@code atomic} block ends, which is known only after its step is added. */
    private static final class Extent {
        int lastStep;
        int endOfActions;
    }

    /** Branches that begin here and meet again. Afterwards a name is bound if each that does not fail bound it. */
    private final class Join {
        private final BindingChain before = names.here();
        private final boolean hadFailed = hasFailed;
        private final List<Edge> exits = new ArrayList<>();
        private @Nullable Set<String> common;

        void endBranch() {
            exits.addAll(steps.suspend());
            Set<String> bound = names.rewind(before);
            if (!hasFailed || hadFailed) {
                bound.retainAll(Objects.requireNonNullElse(common, bound));
                common = bound;
            }
            hasFailed = hadFailed;
        }

        void endLastBranch() {
            endBranch();
            steps.open(exits);
            Objects.requireNonNullElse(common, Set.<String>of()).forEach(names::keep);
            hasFailed |= common == null;
        }
    }
}
