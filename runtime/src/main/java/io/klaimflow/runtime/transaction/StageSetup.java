package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.program.ReadWriteDependencies;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.site.Endpoints;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.audit.HistoryRule;

/** What stays the same for all of a stage's transactions. */
public record StageSetup(
        String program,
        StepGraph graph,
        ReadWriteDependencies dependencies,
        StageRouter stage,

        Endpoints endpoints,
        TurnLimits limits,
        HistoryRule history,
        EvaluationContext ambient,
        EffectListener listener) {
    public ProgramTexts texts() {
        return graph.texts();
    }
}
