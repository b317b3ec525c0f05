package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small tuples that grow inside a batch. Children have a heap of 256 MB. */
@SystemTest
class HeavyWorkTest {
    @Test
    void forksThatEachCarryALongListFit(Workspace work) throws Exception {
        Database target = work.site("b", Database.Kind.SQLITE);
        work.write("each.klaim", "newloc(a : sql). newloc(b : sql). in(!n, !load)@a. each(x = range(0, n)). out(x)@b");
        work.put("a", "[600, \"" + "x".repeat(250_000) + "\"]");

        work.spawn("run each.klaim --drain").result().succeeds();

        assertThat(target.count("b")).isEqualTo(600);
    }

    @ParameterizedTest
    @ValueSource(strings = {"readall(!x)@s", "read(!text)@s. let(x = upper(text + text))"})
    @Slow
    void bindingsThatGrowCutTheBatchShort(String growth, Workspace work) {
        work.write(
                "grow.klaim",
                "newloc(a : sql). newloc(s : sql). newloc(b : sql). in(!n)@a. " + growth
                        + ".\nsleep(0s). out(n, len(x))@b");
        work.put("s", "[\"" + "x".repeat(100_000) + "\"]");
        work.put("a", IntStream.range(0, 400).mapToObj(n -> "[" + n + "]"));

        work.klaim("run grow.klaim --drain").succeeds();

        assertThat(work.get("b")).hasSize(400);
        assertThat(work.status().get("stages"))
                .as("the trigger's batches for 40 MB")
                .filteredOn(stage -> stage.at("/lines/0").asInt() == 1)
                .singleElement()
                .satisfies(stage -> assertThat(stage.get("txid").asInt()).isGreaterThanOrEqualTo(3));
    }

    @Test
    void ofTwoThatWriteAndThenLookOneSeesTheOther(Workspace work) {
        work.store(Database.Kind.POSTGRES);
        work.write("join.klaim", """
            newloc(a : sql). newloc(b : sql). newloc(parts : sql). newloc(done : sql).
            in(!x)@a. out(x, "A")@parts. if readp(x, "B")@parts then out(x)@done
            | in(!x)@b. out(x, "B")@parts. if readp(x, "A")@parts then out(x)@done
            """);
        for (String side : List.of("a", "b")) {
            work.put(side, IntStream.range(0, 2000).mapToObj(n -> "[" + n + "]"));
        }

        work.klaim("run join.klaim --drain --batch 500").succeeds();

        assertThat(Set.copyOf(work.get("done"))).hasSize(2000);
    }
}
