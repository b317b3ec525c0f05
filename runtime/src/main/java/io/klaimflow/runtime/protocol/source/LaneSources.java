package io.klaimflow.runtime.protocol.source;

import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.store.Buckets;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** All that one lane makes its batches of, its {@link UnfinishedTurns} aside. */
public final class LaneSources {
    /** Those whose work may concern any key. */
    private final List<Source> general = new ArrayList<>();

    /** Those whose work is in the lane's buckets, which the lanes do side by side; see {@link StageLocks}. */
    private final List<Source> confined = new ArrayList<>();

    /** The general ones are first, since they hand work to the others. */
    private final List<Source> sources;

    private final UnfinishedTurns unfinished;
    private final Environment environment;
    private boolean wasConfined;

    /** @param notices hears what is found while batches are filled */
    public LaneSources(Lane lane, Environment environment, Consumer<String> notices) {
        this.unfinished = new UnfinishedTurns(lane);
        this.environment = environment;
        if (lane.flow().kind() == Flow.Kind.RESUME) {
            addResumed(lane);
        } else {
            addTriggered(lane, notices);
        }
        this.sources = Stream.concat(general.stream(), confined.stream()).toList();
    }

    private void addResumed(Lane lane) {
        int lanes = lane.flow().lanes();
        List<Buckets> wakers = IntStream.range(
                        0, lane.router(0).locks().wakesByKey() ? Math.min(lanes, Buckets.COUNT) : 0)
                .mapToObj(number -> Buckets.ofLane(number, lanes))
                .toList();
        if (lane.number() < wakers.size()) {
            confined.add(new ArrivalSource(lane, wakers.get(lane.number())));
        }
        if (lane.number() == 0 || wakers.isEmpty()) {
            general.add(new ResumeSource(lane, environment, wakers));
            // Tuples that were held for a locality which has no trigger any more have no flow of their own.
            ProgramTexts texts = lane.deployment().texts();
            texts.keyedLocalities().stream()
                    .filter(locality -> texts.newest().triggerHeads(locality).isEmpty())
                    .forEach(locality -> general.add(new HeldSource(
                            lane, new Triggers(locality, texts.newest(), environment), Buckets.ALL, true)));
        }
    }

    private void addTriggered(Lane lane, Consumer<String> notices) {
        Flow flow = lane.flow();
        ProgramTexts texts = lane.deployment().texts();
        Triggers triggers = new Triggers(Objects.requireNonNull(flow.locality()), texts.newest(), environment);
        boolean spreadsKeys = flow.lanes() > 1 && texts.newest().hasKeys(triggers.locality());
        // Keys need their tuples taken in order, so one lane takes them all, and holds them for their lanes.
        if (lane.number() == 0 || !spreadsKeys) {
            general.add(
                    flow.kind() == Flow.Kind.TRIGGER
                            ? new TriggerSource(lane, triggers)
                            : texts.newest().locality(triggers.locality()).isInbound()
                                    ? new InboxSource(lane, triggers, environment)
                                    : new FeedSource(lane, triggers, environment, notices));
        }
        if (lane.number() == 0 && texts.keyedLocalities().contains(triggers.locality())) {
            general.add(new HeldSource(lane, triggers, spreadsKeys ? Buckets.NONE : Buckets.ALL, true));
        }
        if (spreadsKeys) {
            confined.add(new HeldSource(lane, triggers, Buckets.ofLane(lane.number(), flow.lanes()), false));
        }
    }

    /**
     * Picks the sources of the next batch. A lane with both kinds takes them in turn.
     *
     * @param hasUnfinished whether the batch goes on with unfinished turns, which may be of either kind
     */
    public BatchSources next(Transaction transaction, boolean hasUnfinished) {
        if (general.isEmpty() || confined.isEmpty() || hasUnfinished) {
            return new BatchSources(sources, general.isEmpty());
        }
        wasConfined = isDue(confined, transaction) && !(wasConfined && isDue(general, transaction));
        return new BatchSources(wasConfined ? confined : general, wasConfined);
    }

    private boolean isDue(List<Source> some, Transaction transaction) {
        return some.stream().anyMatch(source -> source.dueMillis(transaction) <= environment.nowMillis());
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
}
