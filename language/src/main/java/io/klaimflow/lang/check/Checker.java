package io.klaimflow.lang.check;

import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Ending;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Sequence;
import io.klaimflow.lang.syntax.Span;
import io.klaimflow.lang.syntax.Tree;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks where each construct stands: what blocks and {@code atomic} may hold, and what calls and bindings name. */
public final class Checker {
    private enum Within {
        PROCESS,
        BLOCK,
        ATOMIC
    }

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
        tree.procs().forEach(proc -> checker.sequence(proc.body(), Within.PROCESS));
        tree.processes().forEach(checker::topLevel);
    }

    private void topLevel(Sequence process) {
        Optional<Action.Lookup> source = process.leadingIn();
        if (source.isEmpty()) {
            sequence(process, Within.PROCESS);
            return;
        }
        declarations.checkBindable(source.get().binds());
        kinds.checkSource(source.get());
        sequence(
                new Sequence(process.actions().subList(1, process.actions().size()), process.ending()), Within.PROCESS);
    }

    private void sequence(Sequence sequence, Within within) {
        Action previous = null;
        for (Action action : sequence.actions()) {
            action(action, previous, within);
            previous = action;
        }
        Ending ending = sequence.ending();
        if (ending instanceof Ending.Call call) {
            declarations.checkCall(call);
            refuseInBlock(within, call.proc().span(), "a call", "eval(Name(...))@space");
        } else if (ending instanceof Ending.Parallel parallel) {
            refuseInBlock(within, parallel.bar(), "`|`", "eval(P | Q)@space");
        } else if (ending instanceof Ending.If choice) {
            for (Ending.Arm arm : choice.arms()) {
                if (arm.test() instanceof Ending.Match match) {
                    // A reply cannot be awaited with a deadline.
                    action(match.lookup(), match.within() == null ? previous : null, within);
                }
                previous = null;
            }
        }
        ending.branches().forEach(branch -> sequence(branch, within));
    }

    private void action(Action action, @Nullable Action previous, Within within) {
        declarations.checkBindable(action.binds());
        if (action instanceof Action.Out out) {
            kinds.checkOut(out, within == Within.ATOMIC);
        } else if (action instanceof Action.Lookup lookup) {
            kinds.checkLookup(lookup, previous);
            if (lookup.by() != null) {
                report.error(
                        lookup.by().span(),
                        "only the `in` that begins a trigger can have a key",
                        "move `by(...)` to the trigger's first action");
            }
            if (lookup.verb().waits()) {
                String word = lookup.verb().word();
                refuseInAtomic(
                        within,
                        lookup.span(),
                        word,
                        "test with `if " + word + "p(...)@space then ...`, or wait before the block");
            }
        } else if (action instanceof Action.Sleep sleep) {
            refuseInAtomic(within, sleep.span(), "sleep", "sleep before or after the block");
        } else if (action instanceof Action.Each each) {
            refuseInBlock(within, each.span(), "`each`", "eval(each(...). P)@space");
        } else if (action instanceof Action.Eval eval) {
            kinds.checkEval(eval);
            sequence(eval.body(), Within.PROCESS);
        }
        Within inner = within == Within.ATOMIC || action instanceof Action.Atomic ? Within.ATOMIC : Within.BLOCK;
        action.blocks().forEach(block -> sequence(block, inner));
    }

    private void refuseInBlock(Within within, Span span, String what, String instead) {
        if (within != Within.PROCESS) {
            report.error(
                    span, "a block cannot hold " + what, "move it after the block, or start it with `" + instead + "`");
        }
    }

    private void refuseInAtomic(Within within, Span span, String word, String hint) {
        if (within == Within.ATOMIC) {
            report.error(span, "`" + word + "` can wait, so it cannot stand in `atomic`", hint);
        }
    }
}
