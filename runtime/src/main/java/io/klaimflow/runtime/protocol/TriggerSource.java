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
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;

/** The tuples that match a trigger's first action. */
public final class TriggerSource implements Source {
    private final Instance blank;
    private final Space space;
    private final Pattern pattern;

    TriggerSource(Text text, Flow flow, Ambient ambient) {
        Step head = head(text, flow);
        this.blank = Instance.start(text, head.index());
        this.space = text.possibleSpaces(((Op.Await) head.op()).place()).get(0);
        this.pattern = pattern(text, flow, ambient);
    }

    /**
     * What the flow's trigger takes.
     *
     * @throws Refusal if its template cannot be evaluated
     */
    public static Pattern pattern(Text text, Flow flow, Ambient ambient) {
        Step head = head(text, flow);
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

    private static Step head(Text text, Flow flow) {
        return text.at(flow.source().actions().get(0).position());
    }

    @Override
    public long dueMillis(Transaction transaction) {
        return transaction.spaces().canClaim(space, pattern) ? NOW : NEVER;
    }

    @Override
    public void fill(Transaction transaction, Machine machine, int room, long txid) {
        Spaces.Rows rows = transaction.spaces().claim(space, pattern, new Limit(room, Budget.READ_BYTES));
        rows.readable().forEach(row -> machine.admitMatched(blank.copy(), row.tuple()));
        rows.unreadable().forEach(row -> machine.refuse(blank.copy(), row.json(), row.cause()));
    }
}
