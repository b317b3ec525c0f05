package io.klaimflow.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChecksTest {
    private final Trial small = new Throughput(Workload.move(100, true), new MoveFloor());
    private final Trial large = new Throughput(Workload.move(1_000, true), new Product(1));

    @Test
    void aLostRepeatedOrMisplacedTupleFailsTheTrial() {
        Expected ordered = new Expected("s", 2, true, i -> "[" + i + "]");
        Expected unordered = new Expected("s", 2, false, ordered.tuple());

        unordered.check(List.of("[2]", "[1]"));
        assertThatThrownBy(() -> unordered.check(List.of("[1]"))).hasMessage("s holds 1 tuples, not 2");
        assertThatThrownBy(() -> unordered.check(List.of("[1]", "[1]"))).hasMessage("s holds [1] in place of [2]");
        assertThatThrownBy(() -> ordered.check(List.of("[2]", "[1]"))).hasMessage("s holds [2] in place of [1]");
    }

    @Test
    void ratiosAreOfMediansAndAFailureVoidsThem() {
        Results results = new Results();
        List.of(1.0, 90.0, 2.0).forEach(seconds -> results.add(small, Map.of(Quantity.WHOLE, seconds)));
        List.of(3.0, 5.0).forEach(seconds -> results.add(large, Map.of(Quantity.WHOLE, seconds)));
        List<Trial> trials = List.of(small, large);
        List<Ratio> ratios =
                List.of(new Ratio(Ratio.Kind.RATE, large, small), new Ratio(Ratio.Kind.TIME, large, small));

        assertThat(results.markdown(trials, ratios)).contains("| rate | 5.00× |", "| time | 2.00× |");

        results.fail(large);
        assertThat(results.markdown(trials, ratios))
                .contains("1 lane | failed |")
                .doesNotContain("×");
    }
}
