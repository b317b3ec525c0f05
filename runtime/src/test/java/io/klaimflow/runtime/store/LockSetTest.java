package io.klaimflow.runtime.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.runtime.model.Space;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LockSetTest {
    private static final LockSet.Resource SPACE = new LockSet.OfSpace(new Space("totals"));

    private static Map<String, LockSet.Mode> locks(int lane, int lanes, LockSet.Mode mode, boolean hasBuckets) {
        return new LockSet(Buckets.ofLane(lane, lanes))
                .add(SPACE, mode)
                .resolve(resource -> new LockSet.Name("totals", hasBuckets));
    }

    private static boolean conflict(Map<String, LockSet.Mode> one, Map<String, LockSet.Mode> other) {
        return one.keySet().stream()
                .filter(other::containsKey)
                .anyMatch(name -> one.get(name) == LockSet.Mode.EXCLUSIVE || other.get(name) == LockSet.Mode.EXCLUSIVE);
    }

    @ParameterizedTest
    @CsvSource({
        "BUCKETS, 1, 4, true, false",
        "BUCKETS, 0, 4, true, true",
        "BUCKETS, 1, 3, true, true",
        "BUCKETS, 1, 2, true, false",
        "SHARED, 1, 4, true, true",
        "EXCLUSIVE, 1, 4, true, true",
        "BUCKETS, 1, 4, false, true"
    })
    void theFirstOfFourLanesWaitsOnlyForThoseWhoMayTouchItsKeys(
            LockSet.Mode mode, int lane, int lanes, boolean hasBuckets, boolean waits) {
        assertThat(conflict(locks(0, 4, LockSet.Mode.BUCKETS, hasBuckets), locks(lane, lanes, mode, hasBuckets)))
                .isEqualTo(waits);
    }

    @Test
    void keysThatATableMayTakeForOneShareABucket() {
        assertThat(Stream.of("17", "\"17\"", "\"017\"", "\" +17\"")
                        .map(Buckets::of)
                        .distinct())
                .hasSize(1);
        assertThat(Buckets.of("\"A0EEBC99-9C0B-4EF8\"")).isEqualTo(Buckets.of("\"a0eebc999c0b4ef8\""));
        assertThat(IntStream.range(0, 200)
                        .map(key -> Buckets.of(Integer.toString(key)))
                        .distinct())
                .hasSize(Buckets.COUNT);
    }
}
