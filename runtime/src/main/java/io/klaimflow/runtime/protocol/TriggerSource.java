package io.klaimflow.runtime.protocol;

import io.klaimflow.lang.code.Ambient;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.Refusal;
import io.klaimflow.runtime.machine.Budget;
import io.klaimflow.runtime.machine.Instance;
import io.klaimflow.runtime.machine.Machine;
import io.klaimflow.runtime.machine.Text;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserTable;
import org.jspecify.annotations.Nullable;

/** The tuples that match a trigger's first action. */
public final class TriggerSource implements Source {
    private final Instance blank;
    private final Space space;
    private final @Nullable UserTable queue;
    private final Pattern pattern;

    TriggerSource(Lane lane, Ambient ambient) {
        Text text = lane.deployment().texts().newest();
        Step head = text.at(lane.flow().source().actions().get(0).position());
        this.blank = Instance.start(text, head.index());
        this.space = text.source(head);
        this.queue = space.isUserTable() ? lane.deployment().plan().table(space) : null;
        this.pattern = pattern(head, ambient);
    }

    /**
     * What a trigger takes.
     *
     * @throws Refusal if its template cannot be evaluated
     */
    public static Pattern pattern(Step head, Ambient ambient) {
        Template template = ((Op.Await) head.op()).template();
        Value[] frame = new Value[head.scope().frameSize()];
        try {
            return new Pattern(
                    template.shape(),
                    template.actuals().stream()
                            .map(actual -> actual.evaluate(frame, ambient))
                            .toList());
        } catch (Failure failure) {
            throw new Refusal("line " + head.line() + ": " + failure.reason());
        }
    }

    @Override
    public long dueMillis(Transaction transaction) {
        boolean any = queue == null
                ? transaction.spaces().canClaim(space, pattern)
                : transaction.rows(queue).canClaim(pattern);
        return any ? NOW : NEVER;
    }

    @Override
    public void fill(Transaction transaction, Machine machine, int room, long txid) {
        Limit limit = new Limit(room, Budget.READ_BYTES);
        Spaces.Rows rows = queue == null
                ? transaction.spaces().claim(space, pattern, limit)
                : transaction.rows(queue).claim(pattern, limit);
        rows.readable().forEach(row -> machine.admitMatched(blank.copy(), row.tuple()));
        rows.unreadable().forEach(row -> machine.refuse(blank.copy(), row.json(), row.cause()));
    }
}
