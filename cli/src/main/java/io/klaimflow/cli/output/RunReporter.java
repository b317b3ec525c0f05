package io.klaimflow.cli.output;

import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.trace.Attempt;
import io.klaimflow.runtime.protocol.trace.Message;
import io.klaimflow.runtime.protocol.trace.Observer;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** Counts what a run does, and shows it while it goes on. */
public final class RunReporter implements Observer {
    private static final long REDRAW_MILLIS = 250;

    private final Terminal terminal;
    private final boolean tracing;
    private final LongAdder taken = new LongAdder();
    private final LongAdder resumed = new LongAdder();
    private final LongAdder replayed = new LongAdder();
    private final LongAdder deadLetters = new LongAdder();
    private volatile long startNanos = System.nanoTime();
    private long drawnCount;
    private long drawnMillis;
    private boolean ended;

    public RunReporter(Terminal terminal, boolean tracing) {
        this.terminal = terminal;
        this.tracing = tracing;
    }

    @Override
    public void message(Message message) {
        terminal.write(message);
    }

    @Override
    public boolean tracing() {
        return tracing;
    }

    @Override
    public void attempted(Attempt attempt) {
        if (tracing && terminal.speaksJson()) {
            terminal.log(new Message(Message.Level.TRACE, "attempt"), json(attempt));
        } else if (tracing) {
            terminal.sayPainted(TraceFormat.render(attempt, terminal::paint));
        }
    }

    private static JsonObject json(Attempt attempt) {
        return new JsonObject()
                .add("stage", attempt.stage().id())
                .add("lines", attempt.stage().lines())
                .add("lane", attempt.lane())
                .add("txid", attempt.txid())
                .add("outcome", attempt.outcome().word())
                .add(
                        "tuples",
                        attempt.tuples().stream()
                                .map(tuple -> new JsonObject()
                                        .add("outcome", tuple.outcome().word())
                                        .add("bindings", tuple.bindings()))
                                .toList())
                .add("progress_txid", attempt.progressTxid())
                .add("progress_done", attempt.progressDone());
    }

    @Override
    public void committed(Flow flow, Stage stage, int tuples, int newDeadLetters) {
        if (stage.id().equals(flow.source().id())) {
            (flow.kind() == Flow.Kind.RESUME ? resumed : taken).add(tuples);
        }
        deadLetters.add(newDeadLetters);
    }

    @Override
    public void replayed() {
        replayed.increment();
    }

    public long deadLetters() {
        return deadLetters.sum();
    }

    /** The time that loading took is no part of the run's. */
    public void startClock() {
        startNanos = System.nanoTime();
    }

    long elapsedMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    }

    /** {@code 3 tuples taken, 1 instance resumed, 2 batches replayed}. */
    String work() {
        return Humanize.count(taken.sum(), "tuple") + " taken"
                + (resumed.sum() == 0 ? "" : ", " + Humanize.count(resumed.sum(), "instance") + " resumed")
                + (replayed.sum() == 0 ? "" : ", " + Humanize.count(replayed.sum(), "batch") + " replayed");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with its executor.
    public void showProgressDuring(Runnable work) {
        if (!terminal.live()) {
            work.run();
            return;
        }
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        draw();
        timer.scheduleWithFixedDelay(this::draw, REDRAW_MILLIS, REDRAW_MILLIS, TimeUnit.MILLISECONDS);
        try {
            work.run();
        } finally {
            timer.shutdown();
            erase();
        }
    }

    private synchronized void draw() {
        if (ended) {
            return;
        }
        long count = taken.sum() + resumed.sum();
        long millis = elapsedMillis();
        long rate = (count - drawnCount) * 1000 / Math.max(1, millis - drawnMillis);
        drawnCount = count;
        drawnMillis = millis;
        // Short, because a line that wraps cannot be redrawn.
        terminal.progress("Running for " + Humanize.span(millis) + ": " + Humanize.number(count) + " handled, "
                + Humanize.number(rate) + "/s"
                + (deadLetters() == 0 ? "" : ", " + Humanize.number(deadLetters()) + " dead"));
    }

    private synchronized void erase() {
        ended = true;
        terminal.progress("");
    }
}
