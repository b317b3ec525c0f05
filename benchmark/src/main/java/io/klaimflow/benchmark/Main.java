package io.klaimflow.benchmark;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command: each result goes to standard error as it comes, and the report to standard output. */
@Command(name = "benchmark/run", description = "Measure Klaimflow. See docs/performance.md.", sortOptions = false)
public final class Main implements Callable<Integer> {
    private static final int MIN_SIZE = 1_000;
    private static final int MAX_SIZE = 100_000_000;

    @Parameters(paramLabel = "SCENARIO", description = "move, startup, wait, join, count or lock. Default: all.")
    List<Scenario> scenarios = List.of(Scenario.values());

    @Option(names = "--database", paramLabel = "sqlite|postgres", split = ",", description = "Default: both.")
    List<Lab.Kind> databases = List.of(Lab.Kind.values());

    @Option(
            names = "--size",
            paramLabel = "N",
            description = "Tuples in the largest trials. Default: ${DEFAULT-VALUE}.")
    int size = 1_000_000;

    @Option(names = "--repeats", paramLabel = "N", description = "Runs of each trial. Default: ${DEFAULT-VALUE}.")
    int repeats = 3;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "When a run counts as failed. Default: ${DEFAULT-VALUE}.")
    int timeoutSeconds = 600;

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
    List<String> launcher = List.of(System.getProperty("klaim.launcher", "./klaim"));

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    boolean help;

    private final Map<Lab.Kind, Results> results = new EnumMap<>(Lab.Kind.class);

    private Main() {}

    public static void main(String[] arguments) {
        // So that Ctrl-C or SIGTERM leaves no run behind. PostgreSQL is no child: it has its own hook.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> ProcessHandle.current()
                .children()
                .filter(child -> child.info().command().orElse("").endsWith("/java"))
                .forEach(ProcessHandle::destroyForcibly)));
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException {
        if (size < MIN_SIZE || size > MAX_SIZE || repeats < 1 || timeoutSeconds < 1) {
            System.err.println(
                    "--size must be from " + MIN_SIZE + " to " + MAX_SIZE + ", and --repeats and --timeout at least 1");
            return 2;
        }
        Lab lab = new Lab(launcher, javaOptions, Duration.ofSeconds(timeoutSeconds));
        try {
            lab.prepare();
        } catch (Failure | IOException e) {
            System.err.println(e.getMessage());
            return 1;
        }
        List<Trial> trials = trials();
        List<Trial> turn = new ArrayList<>(trials);
        boolean allRight = true;
        for (int repeat = 1; repeat <= repeats; repeat++) {
            for (Lab.Kind database : databases) {
                for (Trial trial : turn) {
                    allRight &= measure(lab, trial, database, repeat);
                }
            }
            // A machine that drifts then favours no trial.
            Collections.reverse(turn);
        }
        report(trials);
        return allRight ? 0 : 1;
    }

    private List<Trial> trials() {
        Map<String, Trial> byName = new LinkedHashMap<>();
        scenarios.stream()
                .flatMap(scenario -> scenario.trials(size))
                .forEach(trial -> byName.putIfAbsent(trial.name(), trial));
        return List.copyOf(byName.values());
    }

    private boolean measure(Lab lab, Trial trial, Lab.Kind database, int repeat) throws InterruptedException {
        Results soFar = results.computeIfAbsent(database, kind -> new Results());
        if (soFar.hasFailed(trial)) {
            return false;
        }
        String label = "[" + repeat + "/" + repeats + "] " + database.title + ", " + trial.name() + ": ";
        try {
            Map<Quantity, Double> sample = new EnumMap<>(lab.run(trial, database));
            soFar.add(trial, sample);
            System.err.println(label
                    + sample.entrySet().stream()
                            .map(figure -> figure.getKey().heading + " "
                                    + figure.getKey().show(figure.getValue()))
                            .collect(joining("; ")));
            return true;
        } catch (Failure | IOException | SQLException e) {
            soFar.fail(trial);
            System.err.println(label + "FAILED: " + e.getMessage());
            return false;
        }
    }

    private void report(List<Trial> trials) {
        List<Ratio> ratios = scenarios.stream()
                .distinct()
                .flatMap(scenario -> scenario.ratios(size).stream())
                .toList();
        PrintWriter out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
        out.printf(
                "Medians of %d; %d cores, %s, Java %s, `%s`.%n",
                repeats,
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.name"),
                System.getProperty("java.version"),
                javaOptions);
        results.forEach((database, measured) ->
                out.printf("%n### %s%n%n%s", database.title, measured.markdown(trials, ratios)));
    }
}
