package io.klaimflow.simulation;

import io.klaimflow.runtime.protocol.trace.Observer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One simulated process, as far as its transactions are concerned: each meets its fate, and none follows a crash. */
final class SimulatedProcess {
    private final FaultSchedule schedule;
    private final Observer observer;
    private boolean over;

    SimulatedProcess(FaultSchedule schedule, Observer observer) {
        this.schedule = schedule;
        this.observer = observer;
    }

    boolean isOver() {
        return over;
    }

    void end() {
        over = true;
    }

    <T> T read(Supplier<T> transaction) {
        giveWay();
        return transaction.get();
    }

    /** @param transaction runs its argument just before it commits */
    <T> T write(Function<Runnable, T> transaction) {
        giveWay();
        T result = transaction.apply(() -> passPoint("before"));
        passPoint("after");
        return result;
    }

    /** Other threads may go on here. */
    void giveWay() {
        if (!over) {
            schedule.beforeTransaction();
        }
        if (over) {
            throw new FaultSchedule.Crash();
        }
    }

    private void passPoint(String side) {
        schedule.passPoint(() -> {
            end();
            observer.notice("the process dies just " + side + " a commit");
        });
    }
}
