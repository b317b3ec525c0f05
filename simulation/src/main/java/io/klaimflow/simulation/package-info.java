/**
 * The real stages on real SQLite files, on one thread, with time, chance, scheduling and faults all drawn from one seed.
 * {@link io.klaimflow.simulation.EffectLedger} judges the outcome without knowing what the program is meant to do. It may use the runtime and the SQL stores.
 */
@NullMarked
package io.klaimflow.simulation;

import org.jspecify.annotations.NullMarked;
