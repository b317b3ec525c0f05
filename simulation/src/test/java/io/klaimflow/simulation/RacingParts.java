package io.klaimflow.simulation;

import io.klaimflow.simulation.Draft.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Parts of a {@link Sample} in which tuples, timers and errors race. Any of them may win, but only one, and the receipts
 * of each ending show that the loser's tuple is still there and that the winner's is not.
 */
final class RacingParts {
    private static final List<String> CANCELLATIONS = List.of("cancelled", "timeout");

    private final Draft draft;

    RacingParts(Draft draft) {
        this.draft = draft;
    }

    String select() {
        String awaited = draft.space();
        Mark paid = draft.mark("paid", awaited);
        Mark stop = draft.mark("stop", awaited);
        Mark chose = draft.mark("chose", draft.space());
        draft.oweOneOf(Map.of(
                "select: first", List.of(chose.with(1), stop),
                "select: second", List.of(chose.with(2), paid),
                "select: timer", List.of(chose.with(3), paid, stop)));
        return "%s. %s. select { in%s. %s } or { in%s. %s. %s } or { sleep(%s). %s }"
                .formatted(
                        draft.later(paid),
                        draft.later(stop),
                        paid,
                        chose.outWith("1"),
                        stop,
                        draft.pause(),
                        chose.outWith("2"),
                        draft.span(),
                        chose.outWith("3"));
    }

    /** An order is shipped or refunded, and one that is refunded has had its reservation undone first. */
    String order() {
        Mark paid = draft.mark("paid", draft.space());
        Mark stop = draft.mark("stop", draft.space());
        Mark reserved = draft.mark("reserved", spaceOrTopic());
        Mark undone = draft.mark("undone", draft.space());
        Mark shipped = draft.mark("shipped", spaceOrTopic());
        Mark refunded = draft.mark("refunded", spaceOrTopic());
        draft.owe(reserved);
        draft.oweOneOf(Map.of(
                "order: shipped", List.of(shipped, stop),
                "order: cancelled", List.of(refunded.with("cancelled"), paid),
                "order: timeout", List.of(refunded.with("timeout"), paid, stop)));
        return ("%s. %s. try { out%s. try { in%s } catch(e) { %s. out%s. fail(e) }. out%s }\n"
                        + "until in%s within %s catch(e) { if inp%s then %s }")
                .formatted(
                        draft.later(paid),
                        draft.later(stop),
                        reserved,
                        paid,
                        draft.pause(),
                        undone,
                        shipped,
                        stop,
                        draft.span(),
                        undone,
                        refunded.outWith("e.kind"));
    }

    /** A call that had an effect gives its reply to the program, or else the program is told that it is in doubt. */
    String charge() {
        Mark stop = draft.mark("stop", draft.space());
        Mark call = draft.mark("charge", "service");
        Mark charged = draft.mark("charged", spaceOrTopic());
        Mark shipped = draft.mark("shipped", draft.space());
        Mark refunded = draft.mark("refunded", spaceOrTopic());
        Mark doubt = draft.mark("in doubt", draft.space());
        Map<String, List<Mark>> endings =
                new TreeMap<>(Map.of("charge: shipped", List.of(call, charged, shipped, stop)));
        for (String kind : CANCELLATIONS) {
            Map.of(
                            "before the call", List.<Mark>of(),
                            "after the reply", List.of(call, charged),
                            "in doubt, with no effect", List.of(doubt),
                            "in doubt, with an effect", List.of(doubt, call))
                    .forEach((when, marks) -> {
                        List<Mark> all = new ArrayList<>(marks);
                        all.add(refunded.with(kind));
                        if (kind.equals("timeout")) {
                            all.add(stop);
                        }
                        endings.put("charge: " + kind + " " + when, all);
                    });
        }
        draft.oweOneOf(endings);
        return ("%s. try { out%s. in(200, _)@service. out%s. %s. out%s }\n"
                        + "until in%s within %s catch(e) { %s. if e.in_doubt == true then out%s }")
                .formatted(
                        draft.later(stop),
                        call,
                        charged,
                        draft.pause(),
                        shipped,
                        stop,
                        draft.span(),
                        refunded.outWith("e.kind"),
                        doubt);
    }

    /** Two children pause in any databases. The tuple is taken once for both, and only if one of them was cancelled. */
    String cancelledJoin() {
        Mark stop = draft.mark("stop", draft.space());
        Mark begun = draft.mark("begun", draft.space());
        Mark ended = draft.mark("ended", draft.space());
        Mark undone = draft.mark("undone", draft.space());
        Mark caught = draft.mark("caught", spaceOrTopic());
        Mark first = begun.with(1);
        Mark second = begun.with(2);
        draft.oweOneOf(Map.of(
                "join: ended", List.of(first, second, ended.with(1), ended.with(2), stop),
                "join: cancelled before the second began", List.of(first, caught.with(1)),
                "join: cancelled after the first, before the second", List.of(first, ended.with(1), caught.with(0)),
                "join: both cancelled", List.of(first, second, caught.with(2)),
                "join: first cancelled", List.of(first, second, ended.with(2), caught.with(1)),
                "join: second cancelled", List.of(first, second, ended.with(1), caught.with(1))));
        return ("%s. try { each(k = [1, 2]). %s. try { { if k == 1 then %s else %s }. %s } catch(e) { %s. out%s } }\n"
                        + "until in%s catch(e) { inall(!undone, \"%d undone\")@%s where(undone == str(id)). %s }")
                .formatted(
                        draft.later(stop),
                        begun.outWith("k"),
                        draft.pause(),
                        draft.pause(),
                        ended.outWith("k"),
                        draft.pause(),
                        undone,
                        stop,
                        undone.step(),
                        undone.locality(),
                        caught.outWith("len(undone)"));
    }

    /** The second child fails. The third never begins, unless the second pauses first. */
    String failingChild() {
        boolean pausesFirst = draft.random.nextBoolean();
        Mark begun = draft.mark("begun", draft.space());
        Mark undone = draft.mark("undone", spaceOrTopic());
        Mark caught = draft.mark("caught", draft.space());
        draft.owe(begun.with(1), begun.with(2), undone.with("1 cancelled"), caught.with("no stock"));
        if (pausesFirst) {
            draft.oweOneOf(Map.of(
                    "failure: before the last child", List.of(),
                    "failure: after the last child", List.of(begun.with(3), undone.with("3 cancelled"))));
        }
        return ("try { each(k = [1, 2, 3]). %s. if k == 2 then %sfail(\"no stock\")\n"
                        + "else try { %s } catch(e) { %s. %s } } catch(e) { %s }")
                .formatted(
                        begun.outWith("k"),
                        pausesFirst ? draft.pause() + ". " : "",
                        draft.endlessPause(),
                        draft.pause(),
                        undone.outWith("str(k) + \" \" + e.kind"),
                        caught.outWith("e.message"));
    }

    /** A loop of retries that nothing but its deadline ends. */
    String retries() {
        int n = draft.nextStep();
        Mark caught = draft.mark("caught", draft.space());
        draft.owe(caught.with("timeout"));
        draft.declarations.add("proc Retry%d(id) { try { sleep(1s). fail(\"busy\") } catch(e) { %s. Retry%1$d(id) } }"
                .formatted(n, draft.pause()));
        return "try { Retry%d(id) } within %s catch(e) { %s }".formatted(n, draft.span(), caught.outWith("e.kind"));
    }

    private String spaceOrTopic() {
        return draft.random.nextInt(3) == 0 ? "topic" : draft.space();
    }
}
