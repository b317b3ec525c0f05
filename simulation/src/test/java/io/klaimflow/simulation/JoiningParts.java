package io.klaimflow.simulation;

import io.klaimflow.simulation.Draft.Mark;
import java.util.List;

/** Parts of a {@link Sample} that join, or loop over matches. Their results are fixed, whenever their pauses end. */
final class JoiningParts {
    private final Draft draft;

    JoiningParts(Draft draft) {
        this.draft = draft;
    }

    /** What follows the block finds what all four children left. */
    String join() {
        int n = draft.nextStep();
        String parts = draft.space();
        Mark joined = draft.mark("joined", draft.space());
        draft.owe(joined.with(15));
        return ("{ each(k = [1, 2, 4]). %s. { if k %% 3 != id %% 3 then %s }. out(\"part\", %d, id, k)@%s | %s. out(\"part\", %3$d, id, 8)@%4$s }.\n"
                        + "inall(\"part\", %3$d, id, !parts)@%4$s. %s")
                .formatted(
                        draft.receipt(draft.space(), 3),
                        draft.pause(),
                        n,
                        parts,
                        draft.pause(),
                        joined.outWith("sum(parts)"));
    }

    /** Calls return innermost first, each with its own bindings, and one of those is large enough to be shared. */
    String calls() {
        int n = draft.nextStep();
        String trail = draft.space();
        Mark returned = draft.mark("returned", draft.space());
        draft.owe(returned.with("[0,1,2]"));
        draft.declarations.add(("proc Down%d(id, left, big) { { if left > 0 then %s. Down%1$d(id, left - 1, big) }.\n"
                        + "{ if left == id %% 3 then %s }. out(\"trail\", %1$d, id, big[left])@%s }")
                .formatted(n, draft.receipt(draft.space(), 2), draft.pause(), trail));
        return "{ Down%d(id, 2, range(0, %d)) }. inall(\"trail\", %1$d, id, !trail)@%s. %s"
                .formatted(n, draft.random.nextBoolean() ? 3 : 700, trail, returned.outWith("trail"));
    }

    /** All instances wait at one action, and each offer suits just one of them. */
    String where() {
        int n = draft.nextStep();
        String offers = draft.space();
        Mark took = draft.mark("took", draft.space());
        draft.oweBy(id -> took.with(10 + id));
        return "eval(sleep(%s). out(\"offer\", %d, 10 + id)@%s)@%s. in(\"offer\", %2$d, !offer%2$d)@%3$s where(offer%2$d %% 10 == id). %s"
                .formatted(draft.span(), n, offers, draft.space(), took.outWith("offer" + n));
    }

    /** Each visit adds an item and removes a later one, so of 1 to 5 only 1, 4 and 5 are visited. The last removes its own. */
    String loop() {
        int n = draft.nextStep();
        String items = draft.space();
        Mark visited = draft.mark("visited", draft.space());
        Mark left = draft.mark("left", draft.space());
        List.of(1, 4, 5).forEach(item -> draft.owe(visited.with(item)));
        draft.owe(left.with("[1,2,4,5,11,14]"));
        String head = "(\"item\", %d, id, !item)@%s where(item != 2)".formatted(n, items);
        String body =
                "out(\"item\", %d, id, item + 10)@%s. delete(\"item\", %1$d, id, !other)@%2$s where(other == 3 * item). %s"
                                .formatted(n, items, visited.outWith("item"))
                        + maybePause();
        return "%s.\n%s.\nreadall(\"item\", %d, id, !items)@%s. %s. delete(\"item\", %3$d, id, _)@%4$s"
                .formatted(fill(n, items), loop(head, body), n, items, left.outWith("sort(items)"));
    }

    /** A loop that is left in the middle, by an error or by its deadline, keeps nothing of what it had yet to visit. */
    String abandonedLoop() {
        int n = draft.nextStep();
        String items = draft.space();
        boolean fails = draft.random.nextBoolean();
        Mark caught = draft.mark("caught", draft.space());
        draft.owe(caught.with(fails ? "error" : "timeout"));
        String head = "(\"item\", %d, id, !item)@%s".formatted(n, items);
        String body = fails
                ? "{ if item < 3 then %s }. if item == 2 then fail(\"enough\")".formatted(draft.pause())
                : "if item > 1 then " + draft.endlessPause();
        return "%s.\ntry { %s }%s catch(e) { %s }. delete(\"item\", %d, id, _)@%s"
                .formatted(
                        fill(n, items),
                        loop(head, body),
                        fails ? "" : " within " + draft.span(),
                        caught.outWith("e.kind"),
                        n,
                        items);
    }

    /** Each visit adds its row's number to the next row, as it is by then. The last has no next, and makes none. */
    String rows(String table) {
        Mark missed = draft.mark("missed", draft.space());
        Mark left = draft.mark("left", draft.space());
        draft.owe(missed.with(4), left.with("[1,4,8]"));
        String body =
                "{ if update(id, row + 1, 2 * number)@%s then Nil else %s }".formatted(table, missed.outWith("row"))
                        + maybePause();
        return ("for(row = [3, 1, 4, 2]) { out(id, row, 1)@%s }.\n%s.\n"
                        + "delete(id, _, !number)@%1$s where(number == 2). readall(id, _, !numbers)@%1$s. %s. delete(id, _, _)@%1$s")
                .formatted(table, loop("(id, !row, !number)@" + table, body), left.outWith("numbers"));
    }

    private static String fill(int n, String items) {
        return "for(item = range(1, 6)) { out(\"item\", %d, id, item)@%s }".formatted(n, items);
    }

    private String loop(String head, String body) {
        return (draft.random.nextBoolean() ? "for%s { %s }" : "{ each%s. %s }").formatted(head, body);
    }

    private String maybePause() {
        return draft.random.nextInt(3) == 0 ? "" : ". " + draft.pause();
    }
}
