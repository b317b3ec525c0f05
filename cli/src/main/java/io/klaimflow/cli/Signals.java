package io.klaimflow.cli;

import io.klaimflow.cli.output.Terminal;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Ctrl-C and SIGTERM. A shutdown hook would not do: Storm's own hooks would take the cluster apart beside it, and the exit
 * status would be the signal's.
 */
final class Signals implements Terminal.StopRequests {
    private static final int INTERRUPTED = 130;

    @Override
    public void during(Runnable stop, Runnable work) {
        AtomicBoolean interrupted = new AtomicBoolean();
        Runnable restoreTerminate = handle("TERM", stop);
        Runnable restoreInterrupt = handle("INT", () -> {
            if (interrupted.getAndSet(true)) {
                // A second Ctrl-C ends the process at once. The next run recovers as it does after a crash.
                Runtime.getRuntime().halt(INTERRUPTED);
            }
            stop.run();
        });
        try {
            work.run();
        } finally {
            restoreInterrupt.run();
            restoreTerminate.run();
        }
    }

    /**
     * Installs a handler, and gives what puts the previous one back. The JDK exports this API, but javac warns wherever it
     * is named, and nothing silences that warning; hence reflection.
     */
    private static Runnable handle(String name, Runnable action) {
        Object handler = Proxy.newProxyInstance(
                Signals.class.getClassLoader(), new Class<?>[] {type("SignalHandler")}, (proxy, method, signal) -> {
                    action.run();
                    return null;
                });
        Object previous = swap(name, handler);
        return () -> swap(name, previous);
    }

    private static Object swap(String name, Object handler) {
        try {
            Class<?> signal = type("Signal");
            return signal.getMethod("handle", signal, type("SignalHandler"))
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this JVM cannot handle SIG" + name, e);
        }
    }

    private static Class<?> type(String name) {
        try {
            return Class.forName("sun.misc." + name);
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException("this JVM lacks the module jdk.unsupported", e);
        }
    }
}
