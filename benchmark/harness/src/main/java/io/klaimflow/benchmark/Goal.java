package io.klaimflow.benchmark;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A measure on one kind of database: a figure, divided by a constant and by another figure, if there is one.
 *
 * @param bound none if the measure is only reported
 */
record Goal(
        Kind kind,
        String name,
        Figure figure,
        double divisor,
        @Nullable Figure baseline,
        String unit,
        @Nullable Bound bound) {
    Stream<Trial> trials() {
        return Stream.concat(Stream.ofNullable(baseline), Stream.of(figure))
                .flatMap(either -> either.trials().stream());
    }

    Optional<Double> in(Results results) {
        Optional<Double> base = baseline == null ? Optional.of(1.0) : baseline.in(results);
        return base.flatMap(below -> figure.in(results).map(above -> above / divisor / below));
    }
}
