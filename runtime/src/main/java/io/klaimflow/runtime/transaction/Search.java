package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.code.Condition;
import io.klaimflow.lang.code.Operator;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Operands;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.store.Spaces;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one instance looks for: a pattern, and a {@code where} with the bindings that it sees. */
public final class Search {
    public final SpaceRef target;
    public final Pattern pattern;
    private final Template template;
    private final @Nullable Value[] frame;
    private final TransactionBudget budget;
    private final long nowMillis;

    /** @param nowMillis what {@code now()} gives for every tuple, so that it is a value known beforehand */
    public Search(
            SpaceRef target,
            Pattern pattern,
            Template template,
            @Nullable Value[] frame,
            TransactionBudget budget,
            long nowMillis) {
        this.target = target;
        this.pattern = pattern;
        this.template = template;
        this.frame = template.where() == null ? frame : frame.clone();
        this.budget = budget;
        this.nowMillis = nowMillis;
    }

    public static Search of(Instance.Awaited awaited, Instance instance, TransactionBudget budget) {
        // An action that waits cannot ask for the time.
        return new Search(awaited.target(), awaited.pattern(), awaited.op().template(), instance.frame, budget, 0);
    }

    public Space space() {
        return target.space();
    }

    public boolean hasCondition() {
        return template.where() != null;
    }

    /**
     * Tests one of the pattern's matches.
     *
     * @throws Failure if the condition fails, or the row cannot be read
     */
    public boolean accepts(Spaces.Row match) {
        Condition where = template.where();
        if (where == null) {
            return true;
        }
        budget.step();
        List<Value> tuple = target.unwrap(match.requireTuple());
        for (Template.Formal formal : template.formals()) {
            frame[formal.slot()] = tuple.get(formal.field());
        }
        return Operands.bool(budget.evaluateAt(nowMillis, where.test(), frame), "where");
    }

    /** Like {@link #accepts}, with that answer in place of a failure. */
    public boolean accepts(Spaces.Row match, boolean ifItFails) {
        try {
            return accepts(match);
        } catch (Failure failure) {
            return ifItFails;
        }
    }

    /** What a database can test in place of the condition, for as far as the values are certain. */
    public List<Bound> bounds() {
        List<Bound> bounds = new ArrayList<>();
        Condition where = template.where();
        for (Condition.Comparison comparison : where == null ? List.<Condition.Comparison>of() : where.comparisons()) {
            try {
                long idsBefore = budget.idsDrawn();
                Value value = budget.evaluateAt(nowMillis, comparison.value(), frame);
                if (budget.idsDrawn() != idsBefore) {
                    break;
                }
                bounds.add(new Bound(comparison.field(), relation(comparison.operator()), value));
            } catch (Failure failure) {
                // The first row that gets this far fails in the same way.
                break;
            }
        }
        return bounds;
    }

    private static Bound.Relation relation(Operator operator) {
        return switch (operator) {
            case EQUAL -> Bound.Relation.EQUAL;
            case NOT_EQUAL -> Bound.Relation.NOT_EQUAL;
            case LESS, AT_MOST -> Bound.Relation.AT_MOST;
            default -> Bound.Relation.AT_LEAST;
        };
    }
}
