package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Locality;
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
import io.klaimflow.lang.syntax.Verb;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lays down the steps of one top-level process or one proc, which has a frame of its own. */
final class ProcessCompiler {
    private static final int EVAL_SOURCE_CHARS = 80;

    private final Compiler program;
    private final SlotTable names = new SlotTable();
    private final ExpressionCompiler expressions;
    private final StepList steps;
    private final BlockCompiler blocks;

    ProcessCompiler(Compiler program, int firstIndex) {
        this.program = program;
        this.expressions = new ExpressionCompiler(program, names);
        this.steps = new StepList(program.source, names, firstIndex);
        this.blocks = new BlockCompiler(program, this, expressions, names, steps);
    }

    /** Binds what a proc begins with, and gives the slots of its parameters. */
    List<Integer> parameters(List<Name> parameters) {
        names.push(Name.SELF);
        parameters.forEach(parameter -> names.bind(parameter.text()));
        return parameters.stream().map(this::slot).toList();
    }

    List<Step> compile(Sequence process) {
        sequence(process);
        return steps.finish();
    }

    void sequence(Sequence sequence) {
        for (Action action : sequence.actions()) {
            action(action);
        }
        if (sequence.ending() instanceof Ending.If choice) {
            conditional(choice);
        } else if (sequence.ending() instanceof Ending.Parallel parallel) {
            fork(parallel);
        } else if (sequence.ending() instanceof Ending.Call call) {
            List<Expression> arguments = expressions.compile(call.arguments());
            steps.add(call.span(), () -> new Op.Call(call.proc().text(), arguments));
        }
    }

    void action(Action action) {
        if (action instanceof Action.Out out) {
            List<Expression> fields = expressions.compile(out.fields());
            Supplier<Place> place = expressions.place(out.place());
            steps.addWithNext(out.span(), next -> new Op.Out(fields, place.get(), next));
            steps.noteLocated();
        } else if (action instanceof Action.Lookup lookup) {
            lookup(lookup, null, lookup.span(), new Edge());
        } else if (action instanceof Action.Update update) {
            Edge missing = new Edge();
            update(update, missing);
            steps.open(missing);
        } else if (action instanceof Action.Let let) {
            Expression value = expressions.compile(let.value());
            steps.addWithNext(let.span(), next -> new Compute.Let(slot(let.name()), value, next));
            names.bind(let.name().text());
        } else if (action instanceof Action.Each each) {
            each(each);
        } else if (action instanceof Action.NewLoc fresh) {
            steps.addWithNext(fresh.span(), next -> new Compute.NewSpace(slot(fresh.name()), next));
            names.keep(fresh.name().text());
        } else if (action instanceof Action.Sleep sleep) {
            Expression millis = expressions.compile(sleep.millis());
            steps.addWithNext(sleep.span(), next -> new Op.Sleep(millis, next));
        } else if (action instanceof Action.Fail fail) {
            Expression reason = expressions.compile(fail.reason());
            int line = program.source.line(fail.span().start());
            steps.addWithNext(fail.span(), next -> new Compute.Fail(reason, line, next));
            names.hasFailed = true;
        } else if (action instanceof Action.Eval eval) {
            eval(eval);
        } else if (action instanceof Action.Atomic atomic) {
            blocks.atomic(atomic);
        } else if (action instanceof Action.For loop) {
            blocks.loop(loop);
        } else if (action instanceof Action.ForMatches loop) {
            blocks.loop(loop);
        } else if (action instanceof Action.Select select) {
            blocks.select(select);
        } else if (action instanceof Action.Try attempt) {
            blocks.attempt(attempt);
        } else if (action instanceof Action.Block block) {
            blocks.block(block.body());
        }
    }

    private void each(Action.Each each) {
        Expression list = expressions.compile(each.list());
        BindingChain before = names.here();
        int items = names.push("each items");
        steps.addWithNext(each.span(), next -> new Op.Each(slot(each.name()), list, items, next));
        names.rewind(before);
        names.bind(each.name().text());
    }

    /** Goes on along the path of a match. */
    private void lookup(Action.Lookup lookup, @Nullable Expr within, Span span, Edge otherwise) {
        Template template = expressions.template(lookup, program.isSource(lookup));
        Supplier<Place> place = expressions.place(lookup.place());
        Expression deadline = within == null ? null : expressions.compile(within);
        boolean takes = lookup.verb().takes();
        Expression key = lookup.by() == null
                ? null
                : expressions.afterMatch(lookup, lookup.by().value());
        BindingChain before = names.here();
        int cursor = lookup.verb() == Verb.EACH || lookup.verb() == Verb.DELETE ? names.push("scan cursor") : 0;
        steps.addWithNext(span, next -> switch (lookup.verb()) {
            case IN, READ -> new Op.Await(takes, template, place.get(), deadline, key, next, otherwise.target);
            case INP, READP -> new Op.Probe(takes, template, place.get(), next, otherwise.target);
            case INALL, READALL -> new Op.Gather(takes, template, place.get(), next);
            case EACH -> new Op.Scan(Op.Scan.Kind.EACH, template, place.get(), cursor, List.of(), next, Step.END);
            case DELETE -> new Op.Scan(Op.Scan.Kind.DELETE, template, place.get(), cursor, List.of(), next, next);
            case FOR -> throw new IllegalArgumentException("a for has a block");
        });
        steps.noteLocated();
        names.rewind(before);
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

    /** Goes on along the path on which the row was there. */
    private void update(Action.Update update, Edge otherwise) {
        List<Expression> fields = expressions.compile(update.fields());
        Supplier<Place> place = expressions.place(update.place());
        Locality locality = program.declarations.localities().get(update.place().text());
        List<FieldRule> rules = new ArrayList<>();
        List<Expression> key = new ArrayList<>();
        if (locality != null && locality.kind() instanceof Locality.Table table) {
            for (int i = 0; i < Math.min(fields.size(), table.columns().size()); i++) {
                boolean isKey = table.keys().contains(table.columns().get(i));
                rules.add(isKey ? FieldRule.ACTUAL : FieldRule.ANY);
                if (isKey) {
                    key.add(fields.get(i));
                }
            }
        }
        Template template = new Template(new Shape(rules), List.copyOf(key), List.of(), null);
        steps.addWithNext(update.span(), next -> new Op.Update(fields, template, place.get(), next, otherwise.target));
        steps.noteLocated();
    }

    private void conditional(Ending.If choice) {
        Branches branches = new Branches(names, steps);
        for (Ending.Arm arm : choice.arms()) {
            Edge otherwise = new Edge();
            if (arm.test() instanceof Ending.Match match) {
                lookup(match.lookup(), match.within(), match.span(), otherwise);
            } else if (arm.test() instanceof Ending.Updated updated) {
                update(updated.update(), otherwise);
            } else if (arm.test() instanceof Ending.Condition condition) {
                Expression test = expressions.compile(condition.value());
                steps.addWithNext(condition.span(), then -> new Compute.Branch(test, then, otherwise.target));
            }
            sequence(arm.then());
            branches.endBranch();
            steps.open(otherwise);
        }
        sequence(choice.otherwise());
        branches.endBranch();
        branches.meet();
    }

    private void fork(Ending.Parallel parallel) {
        List<Edge> starts = new ArrayList<>();
        steps.add(
                parallel.bar(),
                () -> new Op.Fork(starts.stream().map(start -> start.target).toList()));
        for (Sequence branch : parallel.branches()) {
            Edge start = new Edge();
            starts.add(start);
            steps.open(start);
            names.aside(() -> sequence(branch));
            steps.suspend();
        }
    }

    private void eval(Action.Eval eval) {
        Supplier<Place> place = expressions.place(eval.place());
        Edge body = new Edge();
        Edge next = new Edge();
        String source = program.source.oneLine(eval.span(), EVAL_SOURCE_CHARS);
        steps.add(eval.span().start(), source, () -> new Op.Eval(body.target, place.get(), next.target));
        steps.open(body);
        names.aside(() -> {
            names.push(Name.SELF);
            steps.inside(StepList.Surroundings.none(), () -> sequence(eval.body()));
        });
        steps.suspend();
        steps.open(next);
    }

    private int slot(Name name) {
        return names.slot(name.text());
    }
}
