package io.klaimflow.cluster;

import io.klaimflow.api.Service;
import io.klaimflow.api.Tuple;

/** A user's service, which only {@code --classpath} brings to the workers. It is slow, so that a stop finds calls in flight. */
public final class SlowEcho implements Service {
    @Override
    public Tuple call(Tuple request, String key) throws InterruptedException {
        Thread.sleep(4000);
        return request;
    }
}
