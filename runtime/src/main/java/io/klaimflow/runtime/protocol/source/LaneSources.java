package io.klaimflow.runtime.protocol.source;

import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** All that one lane makes its batches of, its {@link UnfinishedTurns} aside. */
public final class LaneSources {
    private final List<Source> sources = new ArrayList<>();
    private final UnfinishedTurns unfinished;

    /** @param notices hears what is found while batches are filled */
    public LaneSources(Lane lane, Environment environment, Consumer<String> notices) {
        Flow flow = lane.flow();
        ProgramTexts texts = lane.deployment().texts();
        this.unfinished = new UnfinishedTurns(lane);
        if (flow.kind() == Flow.Kind.RESUME) {
            sources.add(new ResumeSource(lane, environment));
            // Tuples that were held for a locality which has no trigger any more have no flow of their own.
            texts.keyedLocalities().stream()
                    .filter(locality -> texts.newest().triggerHeads(locality).isEmpty())
                    .forEach(locality -> sources.add(
                            new HeldSource(lane, new Triggers(locality, texts.newest(), environment), 0, 1)));
            return;
        }
        Triggers triggers = new Triggers(Objects.requireNonNull(flow.locality()), texts.newest(), environment);
        // Keys need their tuples taken in order, so one lane takes them all, and holds those of the other lanes' keys.
        if (lane.number() == 0 || !texts.newest().hasKeys(triggers.locality())) {
            sources.add(
                    flow.kind() == Flow.Kind.TRIGGER
                            ? new TriggerSource(lane, triggers)
                            : texts.newest().locality(triggers.locality()).isInbound()
                                    ? new InboxSource(lane, triggers, environment)
                                    : new FeedSource(lane, triggers, environment, notices));
        }
        if (texts.keyedLocalities().contains(triggers.locality())) {
            sources.add(new HeldSource(lane, triggers, lane.number(), flow.lanes()));
        }
    }

    /** See {@link Source#dueMillis}. */
    public long dueMillis(Transaction transaction) {
        return unfinished.any(transaction) ? Due.NOW : newWorkDueMillis(transaction);
    }

    public long newWorkDueMillis(Transaction transaction) {
        long due = Due.NEVER;
        for (int i = 0; i < sources.size() && due != Due.NOW; i++) {
            due = Math.min(due, sources.get(i).dueMillis(transaction));
        }
        return due;
    }

    public boolean overlooksWork(Transaction transaction) {
        return sources.stream().anyMatch(source -> source.overlooksWork(transaction));
    }

    public boolean isSeldomDue() {
        return sources.stream().allMatch(Source::isSeldomDue);
    }

    public void prepare(int room) {
        sources.forEach(source -> source.prepare(room));
    }

    public void begin(Transaction transaction, int room) {
        sources.forEach(source -> source.begin(transaction, room));
    }

    /** The sources take turns at going first. Gives how many turns began, apart from those of tuples that had been taken before. */
    public int fill(Transaction transaction, TurnScheduler scheduler, long txid) {
        // Scrambled, so that no other rhythm of txids can keep one source last.
        long turn = (txid * 0x9E3779B97F4A7C15L) >>> 40;
        int taken = 0;
        for (int i = 0; i < sources.size() && scheduler.hasRoom(); i++) {
            Source source = sources.get(Math.floorMod(turn + i, sources.size()));
            int before = scheduler.takenUp();
            source.fill(transaction, scheduler, turn / sources.size());
            taken += source instanceof HeldSource ? 0 : scheduler.takenUp() - before;
        }
        return taken;
    }
}
