package io.klaimflow.benchmark;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command: each result goes to standard error as it comes, and the report to standard output. */
@Command(name = "benchmark/run", description = "Measure Klaimflow. See benchmark/README.md.", sortOptions = false)
public final class Main implements Callable<Integer> {
    private static final int MIN_SIZE = 1_000;
    private static final int MAX_SIZE = 10_000_000;
    private static final Path HOME = Path.of(System.getProperty("benchmark.home", "benchmark"));

    @Parameters(paramLabel = "SCENARIO", description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    List<Scenario> scenarios = List.of(Scenario.values());

    @Option(names = "--skip", paramLabel = "SCENARIO", split = ",", description = "Scenarios to leave out.")
    List<Scenario> skipped = List.of();

    @Option(
            names = "--contender",
            paramLabel = "NAME",
            split = ",",
            description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    List<Entrant> entrants = List.of(Entrant.values());

    @Option(names = "--database", paramLabel = "sqlite|postgres", split = ",", description = "Default: both.")
    List<Kind> databases = List.of(Kind.values());

    @Option(
            names = "--lanes",
            paramLabel = "N",
            split = ",",
            description = "Lane counts to try; the best one counts. Default: one that suits the workload.")
    List<Integer> lanes = List.of();

    @Option(names = "--size", paramLabel = "N", description = "Tuples in a workload. Default: ${DEFAULT-VALUE}.")
    int size = 1_000_000;

    @Option(names = "--repeats", paramLabel = "N", description = "Runs of each trial. Default: ${DEFAULT-VALUE}.")
    int repeats = 3;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "When a run counts as failed. Default: ${DEFAULT-VALUE}.")
    int timeoutSeconds = 600;

    @Option(
            names = "--output",
            paramLabel = "FOLDER",
            description = "For the report, the chart and the samples. Default: benchmark/target/results.")
    Path output = HOME.resolve("target/results");

    @Option(names = "--resume", description = "Keep the samples in that folder, and run only what is missing.")
    boolean resume;

    @Option(
            names = "--java-opts",
            paramLabel = "OPTIONS",
            description = "The product's KLAIM_JAVA_OPTS. Default: ${DEFAULT-VALUE}.")
    String javaOptions = "-Xmx256m";

    @Option(
            names = "--launcher",
            paramLabel = "COMMAND",
            split = " +",
            hideParamSyntax = true,
            description = "Runs the product, in place of ./klaim.")
    List<String> launcher =
            List.of(HOME.toAbsolutePath().resolveSibling("klaim").toString());

    @Option(
            names = "--release",
            paramLabel = "COMMAND",
            split = " +",
            hideParamSyntax = true,
            description = "Runs an earlier release, for the contender release.")
    List<String> release = List.of();

    @Option(
            names = "--nimbus",
            paramLabel = "HOST:PORT",
            description = "A Storm cluster on this machine, for the contender cluster.")
    String nimbus = "";

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException {
        if (size < MIN_SIZE
                || size > MAX_SIZE
                || repeats < 1
                || timeoutSeconds < 1
                || lanes.stream().anyMatch(count -> count < 1)) {
            System.err.println("--size must be from " + MIN_SIZE + " to " + MAX_SIZE
                    + ", and --repeats, --timeout and --lanes at least 1");
            return 2;
        }
        List<Goal> goals = goals();
        List<Trial> trials = trials(goals);
        if (trials.isEmpty()) {
            System.err.println("these scenarios have no trial for these contenders and databases");
            return 2;
        }
        try {
            Path samples = Files.createDirectories(output).resolve("samples.tsv");
            Results results = resume ? Results.resume(samples) : Results.start(samples);
            Tools tools = new Tools(launcher, release, nimbus, javaOptions, HOME, Duration.ofSeconds(timeoutSeconds));
            tools.prepare();
            if (!release.isEmpty()) {
                tools.of(Entrant.RELEASE).prepare();
            }
            measureAll(Lab.untilExit(tools), trials, results);
            report(results, trials, goals);
            return trials.stream().anyMatch(results::hasFailed) ? 1 : 0;
        } catch (TrialFailure | IOException e) {
            System.err.println(e instanceof TrialFailure ? e.getMessage() : e);
            return 1;
        }
    }

    private List<Goal> goals() {
        return scenarios.stream()
                .distinct()
                .filter(scenario -> !skipped.contains(scenario))
                .flatMap(scenario -> databases.stream().distinct().flatMap(kind -> new Goals(kind, size, lanes)
                        .of(scenario).stream()))
                .toList();
    }

    /** Each once, with those that start from the same database together. */
    private List<Trial> trials(List<Goal> goals) {
        Map<String, Trial> byLabel = new LinkedHashMap<>();
        goals.stream()
                .flatMap(Goal::trials)
                .filter(trial -> entrants.contains(trial.entrant()))
                .filter(trial -> trial.entrant() != Entrant.RELEASE || !release.isEmpty())
                .filter(trial -> trial.entrant() != Entrant.CLUSTER || !nimbus.isEmpty())
                .forEach(trial -> byLabel.putIfAbsent(trial.label(), trial));
        return byLabel.values().stream()
                .sorted(Comparator.comparing(Trial::kind))
                .collect(groupingBy(trial -> trial.kind() + trial.fixture(), LinkedHashMap::new, toList()))
                .values()
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    private void measureAll(Lab lab, List<Trial> trials, Results results) throws IOException, InterruptedException {
        List<Trial> turn = new ArrayList<>(trials);
        for (int repeat = 1; repeat <= repeats; repeat++) {
            for (Trial trial : turn) {
                if (!results.hasFailed(trial) && results.repeatsOf(trial) < repeat) {
                    Stopwatch stopwatch = new Stopwatch();
                    String outcome = measure(lab, trial, results);
                    System.err.printf(
                            Locale.ROOT,
                            "[%d/%d, took %.0f s] %s: %s%n",
                            repeat,
                            repeats,
                            stopwatch.seconds(),
                            trial.label(),
                            outcome);
                }
            }
            // A machine that drifts then favours no trial.
            Collections.reverse(turn);
        }
    }

    private static String measure(Lab lab, Trial trial, Results results) throws IOException, InterruptedException {
        Map<Quantity, Double> sample;
        try {
            sample = new EnumMap<>(trial.run(lab));
        } catch (TrialFailure | IOException | SQLException e) {
            lab.parkIfExiting();
            results.fail(trial);
            return "FAILED: " + e.getMessage();
        }
        results.add(trial, sample);
        return sample.entrySet().stream()
                .map(figure -> figure.getKey().heading + " " + figure.getKey().show(figure.getValue()))
                .collect(joining("; "));
    }

    private void report(Results results, List<Trial> trials, List<Goal> goals) throws IOException {
        String report = String.format(
                Locale.ROOT,
                "Medians of %d; %d cores, %s, Java %s, `%s`.%n%s",
                repeats,
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.name"),
                System.getProperty("java.version"),
                javaOptions,
                new Tables(results, trials, goals).markdown());
        Files.writeString(output.resolve("report.md"), report);
        Files.writeString(output.resolve("chart.svg"), Chart.svg(results, trials));
        System.err.println("The report and the chart are in " + output);
        System.out.write(report.getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }
}
