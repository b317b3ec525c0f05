package io.klaimflow.cli;

import java.util.concurrent.atomic.AtomicBoolean;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/**
 * Ctrl-C and SIGTERM. A shutdown hook would not do: Storm's own hooks would take the cluster apart beside it, and the exit
 * status would be the signal's.
 */
final class Signals implements StopRequests {
    @Override
    public void during(Runnable stop, Runnable work) {
        AtomicBoolean interrupted = new AtomicBoolean();
        Signal interrupt = new Signal("INT");
        Signal terminate = new Signal("TERM");
        SignalHandler onTerminate = Signal.handle(terminate, signal -> stop.run());
        SignalHandler onInterrupt = Signal.handle(interrupt, signal -> {
            if (interrupted.getAndSet(true)) {
                // The user will not wait. That is as safe as any crash.
                Runtime.getRuntime().halt(128 + signal.getNumber());
            }
            stop.run();
        });
        try {
            work.run();
        } finally {
            Signal.handle(interrupt, onInterrupt);
            Signal.handle(terminate, onTerminate);
        }
    }
}
