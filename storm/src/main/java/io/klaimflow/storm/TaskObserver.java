package io.klaimflow.storm;

import com.codahale.metrics.Counter;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.trace.Message;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.store.StoreException;
import org.apache.storm.task.IErrorReporter;
import org.slf4j.LoggerFactory;

/** Turns what one task does into Storm's metrics and errors. */
final class TaskObserver {
    private static final ThreadLocal<TaskObserver> CURRENT = new ThreadLocal<>();

    /** The tasks of a process share one observer, which finds the task by the calling thread. */
    static final Observer OF_THREAD = new Observer() {
        @Override
        public void message(Message message) {
            CURRENT.get().report(new Notice(message.text()));
        }

        @Override
        public void replayed() {
            CURRENT.get().replays.inc();
        }

        @Override
        public void committed(Flow flow, Stage stage, int tuples, int deadLetters) {
            TaskObserver task = CURRENT.get();
            task.checkpoints.inc();
            task.tuples.inc(tuples);
            task.deadLetters.inc(deadLetters);
        }
    };

    /** A message for the operator. Storm takes only exceptions, and would show their stack traces. */
    private static final class Notice extends RuntimeException {
        private static final long serialVersionUID = 1;

        Notice(String message) {
            super(message, null, false, false);
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // It is what Storm shows.
        public String toString() {
            return "klaim: " + getMessage();
        }
    }

    private final IErrorReporter errors;
    private final Counter tuples;
    private final Counter checkpoints;
    private final Counter deadLetters;
    private final Counter replays;
    private final Counter halts;

    TaskObserver(JobHandle.TaskContext task) {
        errors = task.errors();
        tuples = task.context().registerCounter("klaim-tuples");
        checkpoints = task.context().registerCounter("klaim-checkpoints");
        deadLetters = task.context().registerCounter("klaim-dead-letters");
        replays = task.context().registerCounter("klaim-replays");
        halts = task.context().registerCounter("klaim-halted");
    }

    void attachToThread() {
        CURRENT.set(this);
    }

    void halted(Throwable cause) {
        halts.inc();
        boolean explained = cause instanceof RunFailure || cause instanceof Refusal || cause instanceof StoreException;
        report(
                explained
                        ? new Notice(cause.getMessage()
                                + ". This worker does nothing more until the program is submitted again")
                        : cause);
    }

    private void report(Throwable error) {
        try {
            errors.reportError(error);
        } catch (RuntimeException e) {
            // Storm has logged the error itself by then.
            LoggerFactory.getLogger(TaskObserver.class).warn("ZooKeeper did not take the error", e);
        }
    }
}
