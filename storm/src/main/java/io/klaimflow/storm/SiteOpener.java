package io.klaimflow.storm;

import io.klaimflow.runtime.site.Sites;
import java.io.Serializable;

/** Makes a program's sites in a worker's process. It is part of the topology, which is public, so it holds no secret. */
public interface SiteOpener extends Serializable {
    /** @param secrets those of the {@link Submission} */
    Sites open(String secrets);
}
