package io.klaimflow.storm;

import io.klaimflow.runtime.protocol.lane.Deployment;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;

/**
 * All that a cluster needs to run a plan that is in force.
 *
 * @param secrets for the opener; they travel as Storm credentials
 * @param workers how many worker processes; if empty, what Storm's configuration says
 * @param jar the topology jar
 * @param classpath the user's own jars and folders of classes
 */
public record Submission(
        Deployment deployment,
        int batch,
        int checkpoint,
        SiteOpener opener,
        String secrets,
        OptionalInt workers,
        Path jar,
        List<Path> classpath) {
    @Override
    public String toString() {
        return "Submission of " + deployment.plan().program();
    }
}
