package io.klaimflow.cli.options;

import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.protocol.trace.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of {@code run}. {@code plan} accepts them too, so that the same command line works for both. */
public final class RunFlags {

    public enum EngineKind {
        DIRECT,
        STORM
    }

    @Option(names = "--drain", description = "End when nothing can move and no timer is due within --linger.")
    boolean drain;

    @Option(
            names = "--linger",
            paramLabel = "DURATION",
            description = "How long a drain waits for a timer. Default: 5s.")
    String linger = "5s";

    @Option(
            names = "--advance",
            paramLabel = "DURATION",
            description = "Step through this much time, from timer to timer.")
    @Nullable
    String advance;

    @Option(
            names = "--load",
            paramLabel = "SPACE=FILE",
            description = "Put the file's tuples before the run; - is standard input. Repeats.")
    public List<String> loads = new ArrayList<>();

    @Option(names = "--print", paramLabel = "SPACE", description = "Print the space after the run. Repeats.")
    public List<String> prints = new ArrayList<>();

    @Option(
            names = "--engine",
            paramLabel = "direct|storm",
            description = "Threads in this process (default), or an embedded Storm cluster.")
    String engine = "direct";

    @Mixin
    PlanFlags shape = new PlanFlags();

    @Mixin
    DeployFlags deploy = new DeployFlags();

    @Option(names = "--trace", description = "Show what each stage does with each tuple.")
    public boolean trace;

    @Option(
            names = "--fail-at",
            paramLabel = "LINE:N[:zone]",
            description = "Once, fail the batch when the line's last action reaches its Nth tuple.")
    List<String> failures = new ArrayList<>();

    @Option(
            names = "--crash-at",
            paramLabel = "LINE:N[:zone]",
            description = "The same, but the process dies with status 137.")
    List<String> crashes = new ArrayList<>();

    @Option(names = "--console", description = "Serve the web console, metrics and health while the program runs.")
    public boolean console;

    @Mixin
    public ConsoleOptions consoleOptions = new ConsoleOptions();

    public EngineKind engine() {
        return OptionValues.choice("--engine", engine, EngineKind.values());
    }

    public RunOptions options() {
        Duration patience = OptionValues.duration("--linger", linger);
        return new RunOptions(
                shape.plan(),
                shape.batch(),
                drain ? Optional.of(patience) : Optional.empty(),
                advance == null ? Duration.ZERO : OptionValues.duration("--advance", advance),
                Stream.concat(
                                failures.stream().map(given -> fault("--fail-at", given, false)),
                                crashes.stream().map(given -> fault("--crash-at", given, true)))
                        .toList(),
                deploy.intent());
    }

    private static Fault fault(String option, String given, boolean crash) {
        if (!given.matches("[1-9][0-9]{0,8}:[1-9][0-9]{0,17}(:zone)?")) {
            throw new Refusal(option + " needs LINE:N or LINE:N:zone, both counted from 1, not '" + given + "'");
        }
        String[] parts = given.split(":", -1);
        return new Fault(Integer.parseInt(parts[0]), Long.parseLong(parts[1]), parts.length == 3, crash);
    }
}
