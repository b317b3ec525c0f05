package io.klaimflow.api.internal;

import io.klaimflow.api.KlaimException;
import io.klaimflow.api.Run;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.admin.RemainingWork;
import io.klaimflow.runtime.engine.DirectEngine;
import io.klaimflow.runtime.engine.Engine;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.site.Sites;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** A run on a thread of its own. */
final class ProgramRun implements Run {

    private final CompiledProgram program;
    private final Sites sites;
    private final Lifetime lifetime;
    private final Duration linger;

    private final io.klaimflow.runtime.Run run;
    private final CountDownLatch startedOrEnded = new CountDownLatch(1);
    private volatile @Nullable Thread thread;
    private volatile @Nullable Throwable failure;
    private volatile boolean failureThrown;

    private boolean closed;

    ProgramRun(CompiledProgram program, Sites sites, Lifetime lifetime, RunOptions options, Duration linger) {
        this.program = program;
        this.sites = sites;
        this.lifetime = lifetime;
        this.linger = linger;

        this.run = new io.klaimflow.runtime.Run(
                program.name(), program.code(), sites, options, new RunLog(program.name()));
        lifetime.run(run::validate);
    }

    /** Returns once the engine carries the program. */
    void start() {

        Thread own = new Thread(this::execute, "klaim-" + program.name());
        own.setDaemon(false);
        launch(own);
        try {
            startedOrEnded.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            close();
            throw new KlaimException("interrupted while starting " + program.name(), e);
        }
        throwFailure();
    }

    private synchronized void launch(Thread own) {
        if (closed) {
            throw Lifetime.closed();
        }
        own.start();
        thread = own;
    }

    private void execute() {
        try {
            run.execute(job -> {
                Engine.Running running = new DirectEngine().start(job);

                startedOrEnded.countDown();
                return running;
            });
        } catch (RuntimeException | Error e) {
            failure = e;
            if (startedOrEnded.getCount() == 0) {
                // Nobody may be waiting to hear of it.
                new RunLog(program.name()).failed(e);
            }
        } finally {
            startedOrEnded.countDown();
        }
    }

    @Override
    public boolean drain() throws InterruptedException {
        if (isAlive() && lifetime.call(() -> run.awaitDrain(linger))) {
            return true;
        }
        // It has ended or is about to, unless this thread was interrupted, for which this throws.
        await();
        return false;
    }

    @Override
    public void await() throws InterruptedException {
        Thread own = thread;
        if (own != null) {
            own.join();
        }
        throwFailure();
    }

    @Override
    public long deadLetters() {
        return lifetime.call(
                () -> RemainingWork.read(program.name(), program.code(), sites).dead());
    }

    /** Asks for a clean stop, and returns at once. Any thread may call it, also before the start. */
    void stop() {
        run.stop();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        stop();
        boolean interrupted = false;
        for (Thread own = thread; own != null && own.isAlive(); ) {
            try {
                own.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (!failureThrown) {
            throwFailure();
        }
    }

    private boolean isAlive() {
        Thread own = thread;
        return own != null && own.isAlive();
    }

    /** Whether closing it has nothing left to wait for or to report. */
    boolean isSpent() {
        return thread != null && !isAlive() && (failure == null || failureThrown);
    }

    private void throwFailure() {
        Throwable cause = failure;
        failureThrown = cause != null;
        RunFailure.rethrow(cause instanceof RuntimeException e ? ApiFailures.translated(e) : cause);
    }
}
