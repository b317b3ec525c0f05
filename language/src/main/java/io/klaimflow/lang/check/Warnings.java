package io.klaimflow.lang.check;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Sequence;
import io.klaimflow.lang.syntax.SourceText;
import io.klaimflow.lang.syntax.Span;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.syntax.UnplacedDiagnostic;
import io.klaimflow.lang.syntax.Verb;
import java.util.List;

/** Points out legal programs that rarely mean what they say. */
public final class Warnings {
    private final Tree tree;
    private final Declarations declarations;
    private final SourceText source;
    private final Report report;

    public Warnings(Tree tree, Declarations declarations, SourceText source, Report report) {
        this.tree = tree;
        this.declarations = declarations;
        this.source = source;
        this.report = report;
    }

    /** @param doubts those that only the compiler could find */
    public void find(Program program, List<UnplacedDiagnostic> doubts) {
        doubts.forEach(doubt -> warn(doubt.span(), doubt.span(), doubt.message(), doubt.hint()));
        tree.processes().forEach(this::notATrigger);
        new StaleReads(program).search().forEach(this::staleRead);
        new TriggerConflicts(tree, declarations, this::isAllowed, this::contest).search();
    }

    private void notATrigger(Sequence process) {
        List<Action> actions = process.actions();
        int lets =
                (int) actions.stream().takeWhile(Action.Let.class::isInstance).count();
        if (lets < actions.size() && actions.get(lets) instanceof Action.Select select) {
            warn(
                    select.span(),
                    select.span(),
                    "this process runs once, for one tuple: a leading `select` makes no trigger",
                    "to handle every tuple, make each branch a trigger of its own, or loop with a `proc`");
        }
        if (lets == actions.size() || !(actions.get(lets) instanceof Action.Lookup lookup)) {
            return;
        }
        if (lets == 0 && lookup.verb() == Verb.READ) {
            warn(
                    lookup.span(),
                    lookup.span(),
                    "this process runs once, for one tuple: a leading `read` makes no trigger",
                    "to handle every tuple, begin with "
                            + Report.quote("in(...)@" + lookup.place().text()));
        } else if (lookup.verb() == Verb.IN && actions.get(0) instanceof Action.Let let) {
            warn(
                    let.span(),
                    lookup.span(),
                    "this process runs once, for one tuple: a `let` before its `in` makes it no trigger",
                    "to handle every tuple, put the `in` first: "
                            + Report.quote("in(...)@" + lookup.place().text() + ". let(...)"));
        }
    }

    private void staleRead(StaleReads.Finding found) {
        Place place = ((Op.Located) found.read().op()).place();
        warn(
                verb(found.read()),
                verb(found.write()),
                "other instances can change " + Report.quote(place.name()) + " between this `" + word(found.read())
                        + "` and the `" + word(found.write()) + "` on "
                        + source.sourceLine(found.write().position()) + ", because this one can pause on "
                        + source.sourceLine(found.pause().position()),
                found.read().op() instanceof Op.Scan
                        ? "read the row again behind the pause, or write it before"
                        : "key the trigger by what it reads, as in `in(!id)@orders by(id)`, or move the read behind the pause");
    }

    private static String word(Step action) {
        return action.source().replaceFirst("(?s)[^a-z].*", "");
    }

    private static Span verb(Step action) {
        return new Span(action.position(), action.position() + word(action).length());
    }

    private void contest(Action.Lookup trigger, Action.Lookup waiter) {
        warn(
                waiter.span(),
                trigger.span(),
                "the trigger on line " + line(trigger.span()) + " can take the tuples that this `"
                        + waiter.verb().word() + "` waits for"
                        + (trigger.by() == null ? "" : ", and an instance that holds their key would wait for ever"),
                "give those tuples a space of their own, or tell them apart by a field: `in(\"order\", !id)` and `in(\"paid\", id)`");
    }

    /** A warning about two places is silenced at either. */
    private void warn(Span span, Span related, String message, String hint) {
        if (!isAllowed(span) && !isAllowed(related)) {
            report.warning(span, message, hint + "; if it is meant, end the line with `// allow`");
        }
    }

    private boolean isAllowed(Span span) {
        return tree.allowedLines().contains(source.lineStart(span.start()));
    }

    private int line(Span span) {
        return source.line(span.start());
    }
}
