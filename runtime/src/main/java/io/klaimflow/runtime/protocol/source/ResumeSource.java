package io.klaimflow.runtime.protocol.source;

import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.interpreter.TablePoll;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.RequiredShapes;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Buckets;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.EffectListener;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A site's instances that can go on, and at the default site the run-once processes that have not been started. */
final class ResumeSource implements Source {
    private final String program;
    private final ProgramText text;
    private final Map<Space, Set<Shape>> awaited;
    private final List<Program.TopLevel> unstarted = new ArrayList<>();

    private final TablePoll tables;
    private final boolean seldomDue;
    private final List<Buckets> wakers;
    private List<Spaces.Arrival> arrivals = List.of();

    /** @param wakers the buckets of the lanes that follow the arrivals; if there are none, this source does */
    ResumeSource(Lane lane, Environment environment, List<Buckets> wakers) {
        this.wakers = wakers;
        Deployment deployment = lane.deployment();
        this.program = deployment.plan().program();
        this.text = deployment.texts().newest();
        this.awaited = RequiredShapes.awaited(deployment.texts());
        // On a cluster, a later stage or a caller may be in another process.
        this.seldomDue = awaited.isEmpty()
                && deployment.plan().flows().stream()
                        .allMatch(flow -> flow.stages().size() == 1 && flow.kind() != Flow.Kind.CALLS);
        this.tables = new TablePoll(lane.setup(lane.router(0), environment, EffectListener.NONE), awaited);
        if (lane.flow().source().site().equals(Sites.DEFAULT)) {
            text.program().processes().stream()
                    .filter(process -> !process.trigger())
                    .forEach(unstarted::add);
        }
    }

    @Override
    public long dueMillis(Transaction transaction) {
        forgetStarted(transaction);
        if (!unstarted.isEmpty()
                || transaction.ready().any(program)
                || !transaction.spaces().arrivalsNotFor(program, wakers, 1).isEmpty()
                || tables.lookIfDue(transaction)) {
            return Due.NOW;
        }
        return transaction.waiters().nextDeadline(program).orElse(Due.NEVER);
    }

    @Override
    public boolean isSeldomDue() {
        return seldomDue;
    }

    @Override
    public boolean overlooksWork(Transaction transaction) {
        return tables.look(transaction);
    }

    @Override
    public void begin(Transaction transaction, int room) {
        arrivals = transaction.spaces().arrivalsNotFor(program, wakers, room);
    }

    @Override
    public void fill(Transaction transaction, TurnScheduler scheduler, long turn) {
        forgetStarted(transaction);
        for (Program.TopLevel process : unstarted.subList(0, Math.min(scheduler.room(), unstarted.size()))) {
            if (transaction.catalog().markStarted(program, process.id())) {
                scheduler.admitRunOnce(Instance.start(text, process.entry()));
            }
        }
        scheduler.run();
        if (hasDistributed()) {
            scheduler.waker().distribute(arrivals, wakers);
        }
        scheduler.waker().wake(wakers.isEmpty() ? arrivals : List.of(), awaited, tables, turn);
    }

    @Override
    public boolean hasDistributed() {
        return !wakers.isEmpty() && !arrivals.isEmpty();
    }

    private void forgetStarted(Transaction transaction) {
        if (!unstarted.isEmpty()) {
            Set<String> started = transaction.catalog().started(program);
            unstarted.removeIf(process -> started.contains(process.id()));
        }
    }
}
