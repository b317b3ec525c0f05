package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Term;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * The actions whose first field is their trigger's {@code by} key, so that instances with different keys cannot meet in them.
 * The key must be a plain name that its process never binds again.
 */
public final class KeyedActions {
    private final Set<Step> steps = Collections.newSetFromMap(new IdentityHashMap<>());

    public KeyedActions(ProgramText text) {
        for (Program.TopLevel process : text.program().processes()) {
            if (process.trigger()
                    && text.step(process.entry()).op() instanceof Op.Await head
                    && head.by() != null
                    && head.by().term() instanceof Term.Variable key) {
                List<Step> body = text.steps(process.entry() + 1, process.last());
                if (body.stream().noneMatch(step -> binds(step, key.slot()))) {
                    body.stream().filter(step -> beginsWith(step, key)).forEach(steps::add);
                }
            }
        }
    }

    public boolean contains(Step action) {
        return steps.contains(action);
    }

    private static boolean binds(Step step, int slot) {
        return step.op().binds().anyMatch(bound -> bound == slot)
                || (step.handler() != null && step.handler().errorSlot() == slot);
    }

    private static boolean beginsWith(Step step, Term key) {
        if (!(step.op() instanceof Op.Located action && action.place() instanceof Place.Named)) {
            return false;
        }
        Expression first = StepGraph.firstField(action);
        return first != null && first.term().equals(key);
    }
}
