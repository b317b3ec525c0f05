package io.klaimflow.benchmark;

import java.util.List;
import java.util.Optional;

/**
 * The best median among some trials, which differ in their lanes.
 */
record Figure(Quantity quantity, List<Trial> trials) {
    static Figure of(Quantity quantity, Trial trial) {
        return new Figure(quantity, List.of(trial));
    }

    /** Nothing if one of the trials failed, or none was run. */
    Optional<Double> in(Results results) {
        return trials.stream().anyMatch(results::hasFailed)
                ? Optional.empty()
                : trials.stream()
                        .flatMap(trial -> results.medianOf(trial, quantity).stream())
                        .reduce(quantity::better);
    }
}
