package io.klaimflow.lang.check;

import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Body;
import io.klaimflow.lang.syntax.Ending;
import io.klaimflow.lang.syntax.Field;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Sequence;
import io.klaimflow.lang.syntax.Span;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.syntax.Verb;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks where each construct stands: what {@code atomic} and {@code select} may hold, and what calls and bindings name. */
public final class Checker {
    private final Declarations declarations;
    private final KindRules kinds;
    private final Report report;

    private Checker(Declarations declarations, Report report) {
        this.declarations = declarations;
        this.kinds = new KindRules(declarations, report);
        this.report = report;
    }

    public static void check(Tree tree, Declarations declarations, Report report) {
        Checker checker = new Checker(declarations, report);
        tree.procs().forEach(proc -> checker.sequence(proc.body(), false));
        tree.processes().forEach(checker::topLevel);
    }

    private void topLevel(Sequence process) {
        Action.Lookup source = process.leadingIn().orElse(null);
        if (source == null) {
            sequence(process, false);
            return;
        }
        declarations.checkBindable(source.binds());
        kinds.checkSource(source);
        if (source.where() != null) {
            report.error(
                    source.where().span(),
                    "the `in` that begins a trigger cannot have a `where`",
                    "take every tuple and test it with `if`, or narrow the template by a value or a type");
        }
        sequence(process.rest(), false);
    }

    private void sequence(Sequence sequence, boolean inAtomic) {
        Action previous = null;
        for (Action action : sequence.actions()) {
            action(action, previous, inAtomic);
            previous = action;
        }
        Ending ending = sequence.ending();
        if (ending instanceof Ending.Call call) {
            declarations.checkCall(call);
            refuseFork(inAtomic, call.proc().span(), "a call", "eval(Name(...))@space");
        } else if (ending instanceof Ending.Parallel parallel) {
            refuseFork(inAtomic, parallel.bar(), "`|`", "eval(P | Q)@space");
        } else if (ending instanceof Ending.If choice) {
            for (Ending.Arm arm : choice.arms()) {
                if (arm.test() instanceof Ending.Match match) {
                    // A reply cannot be awaited with a deadline.
                    action(match.lookup(), match.within() == null ? previous : null, inAtomic);
                } else if (arm.test() instanceof Ending.Updated updated) {
                    kinds.checkUpdate(updated.update());
                }
                previous = null;
            }
        }
        ending.branches().forEach(branch -> sequence(branch, inAtomic));
    }

    private void action(Action action, @Nullable Action previous, boolean inAtomic) {
        if (action instanceof Action.Lookup lookup) {
            lookup(lookup, previous, inAtomic);
        } else if (action instanceof Action.ForMatches loop) {
            lookup(loop.matches(), null, inAtomic);
        } else {
            declarations.checkBindable(action.binds());
        }
        if (action instanceof Action.Out out) {
            kinds.checkOut(out, inAtomic);
        } else if (action instanceof Action.Update update) {
            kinds.checkUpdate(update);
        } else if (action instanceof Action.Sleep sleep) {
            refuseWait(inAtomic, sleep.span(), "sleep", "sleep before or after the block");
        } else if (action instanceof Action.Each each) {
            refuseFork(inAtomic, each.span(), "`each`", "eval(each(...). P)@space");
        } else if (action instanceof Action.Select select) {
            select.branches().forEach(this::branch);
        } else if (action instanceof Action.Try attempt) {
            attempt(attempt, inAtomic);
        } else if (action instanceof Action.Eval eval) {
            kinds.checkEval(eval);
            sequence(eval.body(), false);
        }
        action.blocks().forEach(block -> sequence(block, inAtomic || action instanceof Action.Atomic));
    }

    private void lookup(Action.Lookup lookup, @Nullable Action previous, boolean inAtomic) {
        declarations.checkBindable(Field.formals(lookup.template()));
        kinds.checkLookup(lookup, previous);
        if (lookup.by() != null) {
            report.error(
                    lookup.by().span(),
                    "only the `in` that begins a trigger can have a key",
                    "move `by(...)` to the trigger's first action");
        }
        String word = lookup.verb().word();
        if (lookup.verb().waits()) {
            refuseWait(
                    inAtomic,
                    lookup.span(),
                    word,
                    "test with `if " + word + "p(...)@space then ...`, or wait before the block");
        } else if (lookup.verb() == Verb.EACH) {
            refuseFork(inAtomic, lookup.span(), "`each`", "eval(each(...)@space. P)@space");
        }
    }

    private void branch(Body branch) {
        List<Action> actions = branch.process().actions();
        if (actions.isEmpty() || !actions.get(0).waits()) {
            report.error(
                    new Span(branch.openingBrace(), branch.openingBrace() + 1),
                    "a branch of `select` begins with `in`, `read` or `sleep`",
                    branch.process().ending() instanceof Ending.Parallel && actions.isEmpty()
                            ? "put the `|` in parentheses: `{ in(...)@space. (P | Q) }`"
                            : "for a branch that runs when nothing is there, begin it with `sleep(0)`");
        }
    }

    private void attempt(Action.Try attempt, boolean inAtomic) {
        if (inAtomic && attempt.cancels()) {
            report.error(
                    attempt.span(),
                    "nothing in `atomic` pauses, so this `try` could never be cancelled",
                    "remove its `until` and `within`");
        }
        Action.Lookup until = attempt.until();
        if (until == null) {
            return;
        }
        lookup(until, null, false);
        until.binds()
                .forEach(name -> report.error(
                        new Span(name.span().start() - "!".length(), name.span().end()),
                        "the template of `until` binds no names",
                        "write `_`, and find the tuple in the `catch` as "
                                + Report.quote(attempt.error().text() + ".tuple")));
        if (until.where() != null) {
            report.error(
                    until.where().span(), "`until` cannot have a `where`", "give the fields' values in its template");
        }
    }

    private void refuseFork(boolean inAtomic, Span span, String what, String instead) {
        if (inAtomic) {
            report.error(
                    span,
                    "`atomic` cannot hold " + what,
                    "move it after the block, or start it with `" + instead + "`");
        }
    }

    private void refuseWait(boolean inAtomic, Span span, String word, String hint) {
        if (inAtomic) {
            report.error(span, "`" + word + "` can wait, so it cannot stand in `atomic`", hint);
        }
    }
}
