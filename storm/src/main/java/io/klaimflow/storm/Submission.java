package io.klaimflow.storm;

import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.site.Sites;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * What a cluster needs to run a program, besides the plan in the stores.
 *
 * @param secrets gives the text that each worker hands to the opener; it travels as Storm credentials
 * @param workers how many worker processes; if empty, what Storm's configuration says
 * @param jar the topology jar
 * @param classpath the user's own jars and folders of classes
 */
public record Submission(
        RunOptions options,
        SiteOpener opener,
        Function<Deployment, String> secrets,
        OptionalInt workers,
        Path jar,
        List<Path> classpath) {
    /** Makes a program's sites in a worker's process. It is part of the topology, which is public, so it holds no secret. */
    public interface SiteOpener extends Serializable {
        Sites open(String secrets);
    }
}
