package io.klaimflow.benchmark;

import static io.klaimflow.benchmark.Scenario.ENRICH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

class ChecksTest {
    private final List<Goal> goals = new Goals(Kind.SQLITE, 1_000, List.of(1, 2)).of(ENRICH);
    private final List<Trial> trials = goals.get(0).trials().toList();
    private final Trial floor = trials.get(0);
    private final Trial oneLane = trials.get(1);
    private final Trial twoLanes = trials.get(2);

    @TempDir
    Path folder;

    @Test
    void aLostRepeatedWrongOrMisplacedTupleFailsTheTrial() {
        Expected expected = Expected.of("s", 2, i -> "[" + i + "]");
        expected.check(List.of("[2]", "[1]"));
        assertThatThrownBy(() -> expected.check(List.of("[1]"))).hasMessage("s lacks 1 of its tuples, first [2]");
        assertThatThrownBy(() -> expected.check(List.of("[1]", "[1]")))
                .hasMessage("s holds [1], which is wrong or repeated");
        assertThatThrownBy(() -> expected.check(List.of("[1]", "[2,0]")))
                .hasMessage("s holds [2,0], which is wrong or repeated");
        assertThatThrownBy(() -> expected.inOrder().check(List.of("[2]", "[1]")))
                .hasMessage("s holds [1] after [2]");
        assertThatThrownBy(() -> Expected.empty("s").check(List.of("[]"))).isInstanceOf(TrialFailure.class);
    }

    @Test
    void aTargetTakesTheBestMedianAndAFailureVoidsIt() throws IOException {
        Results results = Results.start(folder.resolve("samples"));
        assertThat(report(results)).endsWith("| enrich, against its floor | at least 0.5× | not run |  |\n");
        rates(results, floor, 1, 900, 100);
        rates(results, oneLane, 30, 50);
        assertThat(report(results)).endsWith("| 0.40× | **no** |\n");
        rates(results, twoLanes, 50);
        assertThat(report(results)).endsWith("| 0.50× | yes |\n");
        results.fail(oneLane);
        assertThat(report(results)).endsWith("| failed | **no** |\n");
    }

    @Test
    void aResumedRunHasTheSamplesAndTheFailures() throws IOException {
        Results first = Results.start(folder.resolve("samples"));
        rates(first, floor, 1, 2);
        first.fail(oneLane);
        Results resumed = Results.resume(folder.resolve("samples"));
        assertThat(resumed.repeatsOf(floor)).isEqualTo(2);
        assertThat(report(resumed)).isEqualTo(report(first));
    }

    @Test
    void theTimeOnceStartedRunsFromTheFirstBatchToTheLastRetirement() {
        Batches batches = new Batches(new Batches.Count(7, 7));
        batches.see(new Batches.Count(7, 7), 9);
        assertThatThrownBy(batches::seconds).isInstanceOf(TrialFailure.class);
        batches.see(new Batches.Count(9, 7), 10);
        batches.see(new Batches.Count(10, 9), 11);
        assertThat(batches.seconds()).isEqualTo(11);
        batches.see(new Batches.Count(19, 18), 14);
        batches.see(new Batches.Count(19, 19), 15);
        batches.see(new Batches.Count(19, 19), 20);
        assertThat(batches.seconds()).isEqualTo(6);
    }

    @Test
    void percentilesAreByNearestRank() {
        double[] values =
                IntStream.rangeClosed(1, 200).mapToDouble(i -> 201 - i).toArray();
        assertThat(Latency.percentile(values, 50)).isEqualTo(100);
        assertThat(Latency.percentile(values, 99)).isEqualTo(198);
    }

    @Test
    void theChartsBarsAreInProportion() throws Exception {
        Results results = Results.start(folder.resolve("samples"));
        rates(results, floor, 300);
        rates(results, oneLane, 100);
        NodeList boxes = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(Chart.svg(results, trials))))
                .getElementsByTagName("rect");
        assertThat(IntStream.range(1, boxes.getLength()).mapToObj(i -> boxes.item(i)
                        .getAttributes()
                        .getNamedItem("width")
                        .getNodeValue()))
                .containsExactly("390", "130");
    }

    private static void rates(Results results, Trial trial, double... rates) throws IOException {
        for (double rate : rates) {
            results.add(trial, Map.of(Quantity.RATE, rate));
        }
    }

    private String report(Results results) {
        return new Tables(results, trials, goals).markdown();
    }
}
