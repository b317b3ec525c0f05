package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Ambient;
import io.klaimflow.runtime.connect.Endpoints;

/** What stays the same for all of a stage's transactions. */
public record Setting(
        String program, Texts texts, Territory territory, Endpoints endpoints, Ambient ambient, Witness witness) {}
