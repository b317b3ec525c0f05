package io.klaimflow.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * How the contenders' processes are started.
 *
 * @param launcher runs the product
 * @param release runs an earlier release of it; empty if there is none
 * @param nimbus the address of a Storm cluster; empty if there is none
 * @param javaOptions for the product's JVM
 * @param peers the folder that holds the peers' modules, built
 * @param patience when a run counts as failed
 */
record Tools(
        List<String> launcher, List<String> release, String nimbus, String javaOptions, Path peers, Duration patience) {
    /** An earlier release needs stores of its own making. */
    Tools of(Entrant entrant) {
        return entrant == Entrant.RELEASE ? new Tools(release, release, nimbus, javaOptions, peers, patience) : this;
    }

    /** Lets the launcher build the product, which must not happen in a trial. */
    void prepare() throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Stream.concat(launcher.stream(), Stream.of("--help")).toList())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        if (process.waitFor() != 0) {
            throw new TrialFailure(String.join(" ", launcher) + " ended with status " + process.exitValue());
        }
    }
}
