package io.klaimflow.connectors.http;

import java.net.http.HttpRequest;
import java.nio.ByteBuffer;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Lets a request leave at most once, and knows whether it has. The JDK's client tells neither, and by itself repeats a GET
 * whose connection closes without a reply. But each time, between connecting and writing the first byte, it must ask for the
 * body's length, and that is the gate.
 */
final class SendOnce {
    private enum State {
        OPEN,
        PASSED,
        CLOSED
    }

    private final AtomicReference<State> state = new AtomicReference<>(State.OPEN);

    HttpRequest.BodyPublisher guard(HttpRequest.BodyPublisher body) {
        return new HttpRequest.BodyPublisher() {
            @Override
            public long contentLength() {
                if (!state.compareAndSet(State.OPEN, State.PASSED)) {
                    throw new IllegalStateException("this attempt is over");
                }
                return body.contentLength();
            }

            @Override
            public void subscribe(Flow.Subscriber<? super ByteBuffer> subscriber) {
                body.subscribe(subscriber);
            }
        };
    }

    /** Lets nothing more pass, and says whether nothing has. */
    boolean close() {
        return state.compareAndExchange(State.OPEN, State.CLOSED) != State.PASSED;
    }
}
