package io.klaimflow.lang.check;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Name;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Span;
import io.klaimflow.lang.syntax.Verb;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What each kind of locality allows. A variable can only name a space, which allows everything. */
public final class KindRules {
    private final Declarations declarations;
    private final Report report;

    KindRules(Declarations declarations, Report report) {
        this.declarations = declarations;
        this.report = report;
    }

    /** The {@code in} that a trigger begins with. */
    void checkSource(Action.Lookup source) {
        Locality.Kind kind = declarations.kindOf(source.place());
        if (kind instanceof Locality.Clock || kind instanceof Locality.Kafka || kind instanceof Locality.Inbound) {
            checkArity(source.place(), source.template().size(), source.span());
        } else {
            checkLookup(source, null);
        }
    }

    void checkLookup(Action.Lookup lookup, @Nullable Action previous) {
        Name place = lookup.place();
        Locality.Kind kind = declarations.kindOf(place);
        if (kind instanceof Locality.Table table
                && !table.queue()
                && lookup.verb().takes()) {
            report.error(
                    lookup.span(),
                    "nothing can be taken from the table " + place.quoted(),
                    "look rows up with `read`, `readp` or `readall`, remove them with `delete`, or declare it as a `queue(...)`");
        } else if (kind instanceof Locality.Service && !takesReply(lookup, previous)) {
            report.error(
                    lookup.span(),
                    "the reply of the service " + place.quoted() + " can only be taken right after the call",
                    "write `out(request)@service. in(!status, !body)@service`, or `if inp(...)@service` after the `out`");
        } else if (kind instanceof Locality.Changes) {
            report.error(
                    lookup.span(),
                    place.quoted() + " can only be read by the `in` that begins a trigger",
                    "to look at the table's rows, declare a `table(...)` too, and give it the setting `table`");
        } else if (kind instanceof Locality.Clock
                || kind instanceof Locality.Kafka
                || kind instanceof Locality.Webhook) {
            report.error(
                    lookup.span(),
                    place.quoted() + " can only be read by the `in` that begins a trigger",
                    "let a trigger copy its tuples to an `sql` locality, and look there");
        } else {
            checkArity(place, lookup.template().size(), lookup.span());
        }
    }

    private static boolean takesReply(Action.Lookup lookup, @Nullable Action previous) {
        return (lookup.verb() == Verb.IN || lookup.verb() == Verb.INP)
                && previous instanceof Action.Out call
                && call.place().text().equals(lookup.place().text());
    }

    void checkOut(Action.Out out, boolean inAtomic) {
        Name place = out.place();
        Locality.Kind kind = declarations.kindOf(place);
        if (kind instanceof Locality.Clock) {
            report.error(
                    out.span(),
                    "nothing can be put into the clock " + place.quoted(),
                    "a clock only starts a trigger: `in(!ms)@clock`");
        } else if (kind instanceof Locality.Inbound) {
            report.error(
                    out.span(),
                    "nothing can be put into " + place.quoted() + ", which only starts triggers",
                    kind instanceof Locality.Changes
                            ? "to write the table's rows, declare a `table(...)` too, and give it the setting `table`"
                            : "to send a webhook, call a `service`");
        } else if (inAtomic && (kind instanceof Locality.Service || kind instanceof Locality.Kafka)) {
            report.error(
                    out.span(),
                    place.quoted() + " is not in a database, so `atomic` could not undo this",
                    "move the `out` after the block");
        } else {
            checkArity(place, out.fields().size(), out.span());
        }
    }

    void checkUpdate(Action.Update update) {
        Name place = update.place();
        Locality.Kind kind = declarations.kindOf(place);
        if (kind instanceof Locality.Table table && !table.keys().isEmpty()) {
            checkArity(place, update.fields().size(), update.span());
        } else {
            report.error(
                    update.span(),
                    "`update` needs a table or queue with a key, which " + place.quoted() + " is not",
                    kind instanceof Locality.Table
                            ? "mark the columns that tell its rows apart, as in `table(key id, status)`"
                            : "in a space, take the tuple with `in` and put the new one with `out`");
        }
    }

    void checkEval(Action.Eval eval) {
        Locality.Kind kind = declarations.kindOf(eval.place());
        if (kind != null && !(kind instanceof Locality.Sql)) {
            report.error(
                    eval.place().span(),
                    "a process cannot run at " + eval.place().quoted(),
                    "`eval` needs an `sql` locality or a fresh space");
        }
    }

    private void checkArity(Name place, int given, Span span) {
        Locality.Kind kind = declarations.kindOf(place);
        List<String> fields = fixedFields(kind);
        if (kind instanceof Locality.Kafka) {
            checkRecord(place, given, span, report);
        } else if (!fields.isEmpty() && fields.size() != given) {
            report.error(
                    span,
                    "a tuple of " + place.quoted() + " has " + fields.size()
                            + (fields.size() == 1 ? " field" : " fields") + ", not " + given,
                    () -> "its tuples are " + Report.quote("(" + String.join(", ", fields) + ")"));
        }
    }

    /** A template or an {@code out} at a topic. */
    public static void checkRecord(Name topic, int given, Span span, Report report) {
        if (given != 2 && given != 3) {
            report.error(
                    span,
                    "a tuple of " + topic.quoted() + " has 2 or 3 fields, not " + given,
                    "its tuples are `(key, value)` or `(key, value, headers)`");
        }
    }

    /** Empty where tuples have no one length. */
    private static List<String> fixedFields(Locality.@Nullable Kind kind) {
        if (kind instanceof Locality.Table table) {
            return table.columns();
        } else if (kind instanceof Locality.Inbound inbound) {
            return inbound.fields();
        }
        return kind instanceof Locality.Clock ? List.of("ms") : List.of();
    }
}
