package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Ambient;

/** What stays the same for all of a stage's transactions. */
public record Setting(String program, Texts texts, Territory territory, Ambient ambient) {}
