package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Step;

/** A way from a step to one that may not be compiled yet. One that is never led anywhere ends the instance. */
final class Edge {
    int target = Step.END;
}
