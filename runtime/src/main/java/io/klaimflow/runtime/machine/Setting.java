package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Ambient;
import io.klaimflow.runtime.connect.Endpoints;
import io.klaimflow.runtime.connect.TurnLimits;
import io.klaimflow.runtime.program.Dependencies;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.program.Texts;

/** What stays the same for all of a stage's transactions. */
public record Setting(
        String program,
        StepGraph graph,
        Dependencies dependencies,
        StageView stage,
        int lane,
        Endpoints endpoints,
        TurnLimits limits,
        Ambient ambient,
        Witness witness) {
    public Texts texts() {
        return graph.texts();
    }
}
