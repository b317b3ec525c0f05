package io.klaimflow.cli.options;

import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.plan.PlanOptions;
import picocli.CommandLine.Option;

/** The flags that shape a plan and its batches, wherever it runs. */
public final class PlanFlags {

    @Option(
            names = "--batch",
            paramLabel = "N",
            description = "The most tuples in a batch. Default: " + RunOptions.DEFAULT_BATCH + ".")
    String batch = Integer.toString(RunOptions.DEFAULT_BATCH);

    @Option(names = "--lanes", paramLabel = "N", description = "Parallel copies of each flow. Default: 1.")
    String lanes = "1";

    @Option(names = "--no-fuse", description = "One stage for each action on a locality.")
    boolean noFuse;

    @Option(
            names = "--guarantee",
            paramLabel = "GUARANTEE",
            description = "exactly-once (default), at-least-once or at-most-once.")
    String guarantee = Guarantee.EXACTLY_ONCE.spelling();

    @Option(
            names = "--checkpoint",
            paramLabel = "tuple|batch|N",
            description = "How many tuples one progress update covers. Default: batch.")
    String checkpoint = "batch";

    public PlanOptions plan() {
        return new PlanOptions(
                !noFuse,
                OptionValues.choice("--guarantee", guarantee, Guarantee.values(), Guarantee::spelling),
                checkpoint(),
                (int) OptionValues.number("--lanes", lanes, 1, RunOptions.MAX_LANES));
    }

    public int batch() {
        return (int) OptionValues.number("--batch", batch, 1, RunOptions.MAX_BATCH);
    }

    private int checkpoint() {
        return switch (checkpoint) {
            case "tuple" -> 1;
            case "batch" -> PlanOptions.WHOLE_BATCH;
            default ->
                (int) OptionValues.number("--checkpoint, if not tuple or batch,", checkpoint, 1, RunOptions.MAX_BATCH);
        };
    }
}
