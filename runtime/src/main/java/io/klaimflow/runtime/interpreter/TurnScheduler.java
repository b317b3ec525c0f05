package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.activity.TurnOutcomes;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.history.HistoryRecorder;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.instance.SiteVisits;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.BatchTooLarge;
import io.klaimflow.runtime.transaction.JoinCache;
import io.klaimflow.runtime.transaction.KeyCache;
import io.klaimflow.runtime.transaction.Reservations;
import io.klaimflow.runtime.transaction.SnapshotCache;
import io.klaimflow.runtime.transaction.StageSetup;
import io.klaimflow.runtime.transaction.TransactionBudget;
import io.klaimflow.runtime.transaction.TransactionCache;
import io.klaimflow.runtime.transaction.WaitQueues;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives instances their turns inside one transaction: each runs, with all that it starts, until it has ended, paused or died, or
 * needs another stage. Only then does the next begin. Use it once: admit or start instances, {@link #run}, {@link #writeEffects},
 * {@link #writeInstances}.
 */
public final class TurnScheduler {
    /**
     * What is left of the instances, in the order of their turns.
     *
     * @param onward for the next stage
     * @param unfinished for the source's next batch
     */
    public record Result(List<Instance> onward, List<Instance> unfinished, int deadLetters, TurnOutcomes outcomes) {}

    private final Transaction transaction;
    private final StageSetup setup;
    private final StageRouter stage;
    private final SharedValues values;
    private final TransactionBudget budget;
    private final TurnCounter turnCounter;
    private final Worklist worklist = new Worklist();
    private final OutgoingInstances outgoing;
    private final OrderGuard guard;
    private final Parts parts;
    private final Interpreter interpreter;
    private final IdentityHashMap<Instance, IntSupplier> published = new IdentityHashMap<>();
    private long lastId;

    /** Whether what is left of the present turn goes to a later transaction. At a source, so do all later turns. */
    private boolean interrupted;

    private boolean blocked;
    private int newlyPutOff;

    /** @param rowByRow whether each row is sent to a user's table at once; if not, {@link BatchTooLarge} may ask for that */
    public TurnScheduler(
            Transaction transaction,
            StageSetup setup,
            SharedValues values,
            TurnCounter turnCounter,
            FaultHook faultHook,
            boolean rowByRow) {
        this.transaction = transaction;
        this.setup = setup;
        this.stage = setup.stage();
        this.values = values;
        this.turnCounter = turnCounter;
        this.budget = new TransactionBudget(setup.ambient(), setup.limits(), transaction::keepAlive);
        TurnOutcomes outcomes = new TurnOutcomes();
        HistoryRecorder history = new HistoryRecorder(setup, budget, outcomes);
        this.outgoing = new OutgoingInstances(setup, budget, values, this::nextId, history, outcomes);
        this.guard = new OrderGuard(setup);
        TransactionCache workspace = new TransactionCache(transaction, setup, budget, rowByRow);
        WaitQueues waitQueues = new WaitQueues(transaction, setup, workspace, budget, values);
        this.parts = new Parts(
                setup,
                budget,
                workspace,
                new KeyCache(transaction.keys(), setup, this::nextId),
                new JoinCache(transaction.joins(), setup, values, budget),
                new SnapshotCache(transaction, setup.program(), workspace, budget),
                waitQueues,
                new Reservations(waitQueues, workspace, budget),
                new Prefetcher(setup, workspace, waitQueues, worklist, this::upcomingMatches),
                worklist,
                outgoing,
                history,
                turnCounter,
                faultHook,
                this::nextId);
        this.interpreter = new Interpreter(this, parts);
        transaction.onManySavepoints(() -> {
            // One turn cannot be made smaller, and under a weaker guarantee it is too late to try again.
            if (turnCounter.count() > 1 && stage.isTransactional()) {
                throw new BatchTooLarge(turnCounter.count() / 2, BatchTooLarge.Cause.SAVEPOINTS);
            }
        });
    }

    private Stream<List<Value>> upcomingMatches(Instance instance, Op.Scan loop) {
        return interpreter.loops.upcoming(instance, loop);
    }

    /** Positive, and counted up from a random start, which is cheaper than drawing each. */
    private long nextId() {
        lastId = lastId != 0 ? lastId : setup.ambient().uuid().getLeastSignificantBits() & (Long.MAX_VALUE >> 1);
        return ++lastId;
    }

    /** Admits an instance that another transaction has left. */
    public void admit(Instance instance) {
        append(instance, Task.Origin.RESUMED);
    }

    /** Keeps the place in the output of an instance that is not this transaction's. */
    public void passBy(Instance instance) {
        append(instance, Task.Origin.PASSING);
    }

    public void admitRunOnce(Instance instance) {
        setup.listener().began(instance);
        append(instance, Task.Origin.NEW);
    }

    /** Admits a trigger's instance whose tuple has been taken from its source. */
    public void admitClaimed(Instance instance, Space source) {
        setup.listener().claimed(source, instance.step, () -> Json.writeTuple(instance.state.operands()));
        append(instance, source.isStored() ? Task.Origin.CLAIMED : Task.Origin.NEW);
    }

    /**
     * Admits an instance whose {@code out} to a topic is behind it.
     *
     * @param refusal why the topic did not take its tuple, or null if it did
     */
    public void admitPublished(Instance instance, @Nullable String refusal) {
        published.put(instance, () -> {
            if (refusal != null) {
                throw new Failure(refusal);
            }
            setup.listener().published(instance);
            parts.history().note(instance, instance.step, Event.Kind.PUT, instance.state.operands());
            return ((Op.Out) instance.step.op()).next();
        });
        admit(instance);
    }

    private void append(Instance instance, Task.Origin origin) {
        if (origin == Task.Origin.RESUMED && instance.state instanceof InstanceState.Claimed claimed) {
            // These names are not in the step's scope, so they were not stored.
            instance.bind(((Op.Await) instance.step.op()).template(), claimed.operands());
        }
        parts.expect(instance.parent);
        worklist.append(instance, origin);
    }

    /** Makes a dead letter of input that has been taken from its source, and that no instance can hold. */
    public void refuseClaimed(Instance instance, Space source, String input, String cause) {
        setup.listener().claimed(source, instance.step, () -> input);
        refuse(instance, input, cause);
    }

    /** Drops a tuple that has been taken from its source, and that no trigger is meant for. */
    public void dropClaimed(Instance blank, Space source, List<Value> tuple) {
        setup.listener().claimed(source, blank.step, () -> Json.writeTuple(tuple));
    }

    void refuse(Instance instance, String input, String cause) {
        turnCounter.take(instance);
        outgoing.deadLetter(instance, instance.step.line(), cause, false, input);
    }

    public void deadLetterInDoubt(Instance instance) {
        outgoing.deadLetter(
                instance,
                instance.step.line(),
                "the run stopped before this effect was confirmed (at-most-once)",
                true,
                null);
    }

    public TriggerStarter triggerStarter() {
        return new TriggerStarter(this, setup, parts.workspace(), parts.keys(), parts.history(), turnCounter);
    }

    public Waker waker() {
        return new Waker(transaction, setup, this, parts, interpreter, values);
    }

    /** Deals with every instance that has been admitted. */
    public void run() {
        for (Task task = worklist.poll(); task != null; task = worklist.poll()) {
            dispatch(task);
        }
    }

    private void dispatch(Task task) {
        Instance instance = task.instance();
        boolean isChild = task.origin() == Task.Origin.CHILD;
        interrupted &= isChild || isSource();
        if (task.origin() == Task.Origin.PASSING) {
            passOn(task);
        } else if (interrupted || (!isChild && !hasRoom())) {
            putOff(task, !isChild);
        } else if (Worklist.isSpawned(instance) && task.turn().goesOnLater) {
            // Only a plan of format 1 has an eval in a flow that is not circular, where no later stage need take it up.
            defer(task, stage.isCircular() ? StageRouter.Way.ONWARD : StageRouter.Way.NOWHERE);
        } else if (!isChild && !stage.isFor(instance)) {
            // It counts, so that a source's batch is bounded also where the source only hands instances on.
            if (isSource()) {
                take(instance);
            }
            defer(task, wayOf(instance));
        } else {
            begin(task);
        }
    }

    /** Where an instance goes that is not for this stage. */
    private StageRouter.Way wayOf(Instance instance) {
        StageRouter.Way ofMessage = stage.wayOfMessage(instance);
        return ofMessage != null
                ? ofMessage
                : stage.goesByStep(instance) ? stage.route(instance).way() : StageRouter.Way.HERE;
    }

    private void begin(Task admitted) {
        Instance instance = admitted.instance();
        Task.Turn turn = admitted.turn();
        boolean spawned = Worklist.isSpawned(instance);
        if (spawned) {
            // The books know it by the state that it came in.
            if (admitted.origin() == Task.Origin.RESUMED) {
                setup.listener().resumed(instance);
            }
            instance.state = InstanceState.Ready.INSTANCE;
            instance.visits = instance.visits.resumingIn(stage.index());
            turn = new Task.Turn();
        }
        Task task = new Task(
                instance,
                spawned && admitted.origin() == Task.Origin.RESUMED ? Task.Origin.NEW : admitted.origin(),
                turn);
        if (stage.isTransactional() && guard.blocks(instance)) {
            blocked = true;
            putOff(task, true);
            return;
        }
        if (task.origin() == Task.Origin.RESUMED) {
            setup.listener().resumed(instance);
        }
        if (task.origin() != Task.Origin.CHILD) {
            beginTurn(instance);
        }
        interpreter.run(task.child(instance), published.isEmpty() ? null : published.remove(instance));
    }

    private void beginTurn(Instance instance) {
        take(instance);
        budget.beginTurn();
        // A trigger's instance is at its source's site from the start.
        if (instance.state instanceof InstanceState.Claimed) {
            arrive(instance);
        }
    }

    private void take(Instance instance) {
        instance.order = isSource() ? turnCounter.count() : instance.order;
        turnCounter.take(instance);
    }

    /** How many instances have been taken up: their turns have begun, or they are new and left to the next batch. */
    public int takenUp() {
        return turnCounter.count() + newlyPutOff;
    }

    /** How many more turns may begin at most. */
    public int room() {
        return turnCounter.room();
    }

    /** Whether another turn may begin. The first always may. */
    public boolean hasRoom() {
        return !stage.isTransactional()
                || (!(interrupted && isSource())
                        && turnCounter.room() > 0
                        && (turnCounter.count() == 0 || !budget.isSpent()));
    }

    /** Whether an instance that a source has in store may have its turn now. If not, none after it may. */
    boolean mayStart(Instance instance) {
        if (hasRoom() && guard.blocks(instance)) {
            blocked = true;
            interrupted = true;
        }
        return hasRoom();
    }

    /**
     * Gives a claimed instance its turn.
     *
     * @param isOldest see {@link KeyCache#acquire}
     * @param upcoming those that will probably follow
     */
    void start(Instance instance, boolean isOldest, Iterable<Instance> upcoming) {
        startWith(instance, new Task.Turn(), upcoming, () -> interpreter.begin(instance, isOldest));
    }

    /**
     * Gives a waiter its turn.
     *
     * @param endOfWait gives its next step
     */
    void wake(Instance instance, boolean wasStored, Iterable<Instance> upcoming, ToIntFunction<Task> endOfWait) {
        if (wasStored) {
            setup.listener().resumed(instance);
        }
        instance.calls = 0;
        instance.visits = SiteVisits.START;
        Task.Turn turn = new Task.Turn();
        for (Instance.Awaited awaited : instance.awaited()) {
            turn.noteRead(awaited.space(), awaited.step());
            arrive(instance);
        }
        startWith(instance, turn, upcoming, () -> endOfWait.applyAsInt(new Task(instance, Task.Origin.CHILD, turn)));
    }

    private void startWith(Instance instance, Task.Turn turn, Iterable<Instance> upcoming, IntSupplier firstStep) {
        parts.prefetcher().expect(upcoming);
        beginTurn(instance);
        interpreter.run(new Task(instance, Task.Origin.CHILD, turn), firstStep);
        run();
        parts.prefetcher().expect(List.of());
    }

    /** The instance is about to act at this stage's site. */
    void arrive(Instance instance) {
        if (stage.isCircular()) {
            instance.visits = instance.visits.arriveAt(stage.site());
        }
    }

    /** Leaves the instance, and the rest of its turn, to a later transaction. */
    void interrupt(Task task) {
        putOff(task, false);
    }

    /** Sends the instance on with the batch, behind those that are in it, to take its step when it has come round. */
    void sendRound(Task task) {
        task.instance().visits = task.instance().visits.resumingIn(stage.isTransactional() ? stage.index() : 0);
        defer(task, StageRouter.Way.HERE);
    }

    /** Sends what is part of no turn to the store that it is for. */
    void send(Instance message) {
        defer(new Task(message, Task.Origin.CHILD, new Task.Turn()), wayOf(message));
    }

    /** See {@link OrderGuard#mayYetCancel}. */
    boolean mayYetCancel(Nesting.Guard around) {
        return guard.mayYetCancel(around);
    }

    /** Leaves an instance to a later transaction of this same stage. */
    private void putOff(Task task, boolean stalled) {
        Instance instance = task.instance();
        boolean mustBegin = task.origin() == Task.Origin.CLAIMED
                || (task.origin() == Task.Origin.RESUMED && !isSource() && !stage.isCircular());
        if (mustBegin) {
            throw new BatchTooLarge(turnCounter.count(), BatchTooLarge.Cause.BUDGET);
        }
        interrupted = true;
        if (task.origin() == Task.Origin.CHILD || stage.isFor(instance)) {
            instance.visits = instance.visits
                    .resumingIn(stage.isTransactional() ? stage.index() : 0)
                    .stalled(stalled && !isSource());
        }
        if (isSource()) {
            newlyPutOff += task.origin() == Task.Origin.NEW ? 1 : 0;
            outgoing.keep(task);
        } else {
            defer(task, StageRouter.Way.HERE);
        }
    }

    /** Leaves the instance to the stage that this way leads to. If that is this one, it has to come round again. */
    void defer(Task task, StageRouter.Way way) {
        if (way == StageRouter.Way.NOWHERE
                || (!stage.isCircular() && (way == StageRouter.Way.HERE || stage.isLast()))) {
            if (task.origin() == Task.Origin.RESUMED) {
                setup.listener().resumed(task.instance());
            }
            outgoing.requeue(task.instance());
        } else {
            passOn(task);
        }
    }

    private void passOn(Task task) {
        if (stage.isCircular() && stage.isTransactional()) {
            guard.note(task.instance());
        }
        task.turn().goesOnLater = true;
        outgoing.passOn(task);
    }

    private boolean isSource() {
        return stage.index() == 0;
    }

    /** Whether an instance has had to wait for an earlier one that is in another stage. */
    public boolean wasBlocked() {
        return blocked;
    }

    /** Whether twice as many turns would fit. */
    public boolean isLight() {
        return budget.isLight();
    }

    /** Writes what the instances did to spaces and tables. */
    public void writeEffects() {
        parts.workspace().writeTables();
        // Waiters go first, because a store may leave no arrival for a tuple while it has no waiter.
        if (stage.isTransactional()) {
            parts.waitQueues().write(transaction, outgoing::rest);
        }
        parts.workspace().writeSpaces(parts.snapshots());
        parts.snapshots().write();
    }

    /** Writes what became of the instances. Only under at-least-once is that another transaction than the first. */
    public Result writeInstances(Transaction into) {
        if (!stage.isTransactional()) {
            parts.waitQueues().write(into, outgoing::rest);
        }
        parts.keys().write(into.keys());
        interpreter.guards.noteWatchers();
        parts.joins().write(into.joins(), outgoing::rest);
        Result result = outgoing.write(into);
        interpreter.guards.writeAlerts(into);
        return result;
    }
}
