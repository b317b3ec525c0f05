package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Count;
import io.klaimflow.runtime.store.audit.Activity;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What the console asks of a store: sizes, bounded searches, totals and attempts. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class InspectionContractTest extends StoreFixture {
    InspectionContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private void fill(long firstId, int rows, int step) {
        database.execute(("INSERT INTO space_main (id, tuple) WITH RECURSIVE n (i) AS"
                        + " (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT %d + i * %d, '[1]' FROM n")
                .formatted(rows - 1, firstId, step));
    }

    private Count size() {
        return read(tx -> tx.spaces().size(MAIN));
    }

    @Test
    void aSmallSpaceIsCountedAndALargeOneEstimatedWhateverGapsItsIdsHave() {
        assertThat(size()).isEqualTo(Count.exactly(0));
        fill(-9_000_000_000_000_000_000L, 1, 1);
        fill(1, 49_999, 1);
        assertThat(size()).isEqualTo(Count.exactly(50_000));

        fill(1_000_000_000L, 20_000, 7);
        fill(9_000_000_000_000_000_000L, 30_000, 1);

        assertThat(size().precision()).isEqualTo(Count.Precision.ABOUT);
        assertThat(size().value()).isCloseTo(100_000, withinPercentage(1));
    }

    @Test
    void aSearchKeepsToItsIdsWithAndWithoutAnIndex() {
        add(MAIN, tuples(10, n -> "[" + n % 2 + "," + n + "]"));
        Pattern odd = new Pattern(new Shape(List.of(FieldRule.ACTUAL, FieldRule.ANY)), List.of(Value.Num.of(1)));
        Supplier<List<List<Value>>> search = () ->
                tuplesOf(read(tx -> tx.spaces().search(MAIN, odd, 2, 8, ALL)).rows());

        assertThat(search.get()).isEqualTo(tuples("[1,3]", "[1,5]", "[1,7]"));
        store.schema().index(MAIN, odd.shape(), PROGRAM);
        assertThat(search.get()).isEqualTo(tuples("[1,3]", "[1,5]", "[1,7]"));
    }

    @Test
    void totalsAddUpAndGoWithTheirStages() {
        List<Activity.Meter> increases = List.of(
                new Activity.Meter("p", "kept", "n", 2),
                new Activity.Meter("p", "gone", "n", 2),
                new Activity.Meter("q", "gone", "n", 2));
        change(tx -> tx.activity().raise(increases));
        change(tx -> tx.activity().raise(increases));
        change(tx -> tx.activity().keepMeters("p", Set.of("kept")));

        List<Activity.Meter> meters = read(tx -> tx.activity().meters());
        assertThat(meters)
                .containsExactlyInAnyOrder(
                        new Activity.Meter("p", "kept", "n", 4), new Activity.Meter("q", "gone", "n", 4));
    }

    @Test
    void ordinaryAttemptsNeverPushOutNotableOnesOrAnotherPrograms() {
        change(tx -> {
            tx.activity()
                    .add(List.of(new Activity.Entry("q", false, "other"), new Activity.Entry("p", true, "failed")));
            tx.activity()
                    .add(Stream.of("a", "b", "c")
                            .map(json -> new Activity.Entry("p", false, json))
                            .toList());
            tx.activity().keepAttempts("p", 2);
        });

        assertThat(attempts("p")).containsExactly("failed", "b", "c");
        assertThat(attempts("q")).containsExactly("other");
    }

    private List<String> attempts(String program) {
        return read(tx ->
                tx.activity().attempts(program).stream().map(Activity.Row::json).toList());
    }
}
