package io.klaimflow.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.trace.Attempt;
import io.klaimflow.runtime.protocol.trace.Fault;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.DeadLetters;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Makes the table on the guarantees page. */
class GuaranteeTableTest {
    private static final int TUPLES = 1000;
    private static final int BATCH = 100;
    private static final int CRASHES = 5;
    private static final ProgramText TEXT =
            ProgramText.of(Klaim.load("newloc(main : sql).\nnewloc(s1 : sql).\nin(!x, !y)@main.\nout(x)@s1"));

    @Test
    void thePageShowsWhatEachGuaranteeCosts() throws Exception {
        StringBuilder table = new StringBuilder();
        for (Guarantee guarantee : Guarantee.values()) {
            table.append(row(guarantee, "batch", PlanOptions.WHOLE_BATCH)).append(row(guarantee, "tuple", 1));
        }
        assertThat(Files.readString(Path.of("../docs/guarantees.md")).contains(table))
                .as("docs/guarantees.md has%n%s", table)
                .isTrue();
    }

    private static String row(Guarantee guarantee, String name, int checkpoint) throws Exception {
        List<List<Value>> input = IntStream.range(0, TUPLES)
                .<List<Value>>mapToObj(n -> List.of(Value.Num.of(n), Value.NULL))
                .toList();
        AtomicBoolean struck = new AtomicBoolean();
        Observer observer = new Observer() {
            @Override
            public boolean tracing() {
                return true;
            }

            @Override
            public void attempted(Attempt attempt) {
                struck.compareAndSet(false, attempt.outcome() == Attempt.Outcome.FAILED);
            }
        };
        SimulatedProgram subject = new SimulatedProgram(
                "move",
                TEXT.program(),
                Map.of(),
                Map.of(),
                List.of(new SpaceAdmin.Load("main", input)),
                Instant.EPOCH,
                TurnLimits.DEFAULT);
        try (Simulation simulation = new Simulation(subject, 1, observer);
                Connection connection =
                        DriverManager.getConnection("jdbc:sqlite:" + simulation.simulated.storeOf("s1").url);
                Statement sql = connection.createStatement()) {
            sql.execute("CREATE TABLE writes (txid)");
            sql.execute(
                    "CREATE TRIGGER counter AFTER UPDATE ON klaim_progress BEGIN INSERT INTO writes VALUES (NEW.txid); END");
            simulation.loadInputs();
            PlanOptions plan = new PlanOptions(false, guarantee, checkpoint, 1);
            Random random = new Random(1);
            for (int crash = 0; crash < CRASHES; crash++) {
                simulation.start(
                        TEXT, options(plan, List.of(new Fault(4, 1 + random.nextInt(TUPLES / CRASHES), true, false))));
                for (int round = 0; !struck.getAndSet(false); round++) {
                    assertThat(round).isLessThan(TUPLES);
                    simulation.round();
                }
                SeededTrial.killAll(simulation);
            }
            simulation.start(TEXT, options(plan, List.of()));
            for (int scan = 0; simulation.runBriefly().isEmpty(); scan++) {
                assertThat(scan).isLessThan(TUPLES);
            }

            long writes = count(sql, "count(*) FROM writes");
            long repeats = count(sql, "count(*) - count(DISTINCT tuple) FROM space_s1");
            long losses = TUPLES - count(sql, "count(DISTINCT tuple) FROM space_s1");
            assertThat(simulation.simulated.deadLetters()).hasSize((int) losses).allMatch(DeadLetters.Letter::inDoubt);
            assertThat(simulation.simulated.violations().stream()
                            .mapToInt(Violation::times)
                            .sum())
                    .as("what the ledger found")
                    .isEqualTo(repeats + losses);
            return String.format(
                    Locale.ROOT,
                    "| `%s` | `%s` | %,d | %d | %d |\n",
                    guarantee.spelling(),
                    name,
                    writes,
                    repeats,
                    losses);
        }
    }

    private static long count(Statement sql, String what) throws Exception {
        try (ResultSet result = sql.executeQuery("SELECT " + what)) {
            return result.getLong(1);
        }
    }

    private static RunOptions options(PlanOptions plan, List<Fault> faults) {
        return new RunOptions(plan, BATCH, Optional.empty(), Duration.ZERO, faults);
    }
}
