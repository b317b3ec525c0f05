package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.protocol.lane.Backoff;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.restore.RestoreCheck;
import io.klaimflow.runtime.store.StoreException;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a source works, and keeps track of its batches in flight. After any failure it forgets them all, has the lane checked for restores, and sends them again from the oldest that is not retired. Nothing that it knows is needed for correctness.
 */
public final class LaneFeeder implements Feeder {
    private static final int MAX_IN_FLIGHT = 3;
    private static final long MAX_POLL_MILLIS = 250;
    private static final long MAX_RETRY_MILLIS = 1000;

    private static final long PAUSE_PER_COST = 300;
    /** Each commit signals every lane. One that has found nothing after this many signals in a row lets some pass. */
    private static final int FUTILE_POLLS = 4;

    private static final long FUTILE_PAUSE_MILLIS = 20;
    private static final long UNAUDITED = -1;

    /** How often an idle lane looks for what seldom happens: a change to its stream, or work that only a command can give it. */
    private static final long FULL_POLL_MILLIS = 5000;

    private static final long SLOW_BATCH_MILLIS = 60_000;

    private record Verdict(long deliveryId, boolean finished) {}

    private final Lane lane;
    private final Environment environment;
    private final Supervisor supervisor;
    private final RunContext context;
    private final SourceStage source;
    private final ConcurrentLinkedQueue<Verdict> verdicts = new ConcurrentLinkedQueue<>();
    private final NavigableMap<Long, SourceStage.Finished> inFlight = new TreeMap<>();
    private final Backoff polls = new Backoff(MAX_POLL_MILLIS);
    private final Backoff retries = new Backoff(MAX_RETRY_MILLIS);
    private SourceStage.@Nullable Finished toRetire;
    private long sentTxid;
    private long deliveries;
    private long auditedAtOutages = UNAUDITED;

    /** Whether the last batch suggests that there is more, so that asking first would be a waste. */
    private boolean busy;

    private long retryAtMillis = Due.NOW;
    private long pollAtMillis = Due.NOW;
    private long seenSignals;
    private boolean isSignalled;
    private int futilePolls;
    private long polledAtElapsedMillis;

    /** Until then, if the lane stays idle, it looks only for new work. */
    private long fullPollAtMillis = Due.NOW;

    private long movedAtMillis;

    public LaneFeeder(Lane lane, RunContext context) {
        this.lane = lane;
        this.context = context;
        this.environment = context.environment();
        this.supervisor = context.supervisor();
        this.source = new SourceStage(lane, context);
    }

    @Override
    public @Nullable Delivery next() {
        long signals = supervisor.signals();
        if (signals != seenSignals) {
            seenSignals = signals;
            isSignalled = true;
            // Elapsed time counts, since a test's program has a clock that stands still while it works.
            long rest = futilePolls < FUTILE_POLLS
                    ? 0
                    : polledAtElapsedMillis + FUTILE_PAUSE_MILLIS - environment.elapsedMillis();
            pollAtMillis = Math.min(pollAtMillis, rest <= 0 ? Due.NOW : environment.nowMillis() + rest);
            fullPollAtMillis = Due.NOW;
        }
        readVerdicts();
        if (!inFlight.isEmpty() && environment.elapsedMillis() - movedAtMillis > SLOW_BATCH_MILLIS) {
            context.troubles().note(lane.stream() + " slow", "a batch has been in flight for over a minute");
        }
        if (millisUntilDue() > 0) {
            return null;
        }
        try {
            return work();
        } catch (StoreException.Outage outage) {
            context.report(lane.stream(), outage);
            startOver();
        } catch (RuntimeException | Error fatal) {
            supervisor.abort(fatal);
        }
        return null;
    }

    private @Nullable Delivery work() {
        // A store cannot be restored without an outage, but it may be another lane that sees that.
        long outages = supervisor.outageCount();
        if (auditedAtOutages != outages) {
            RestoreCheck.require(lane);
            context.commits().check(lane);
            auditedAtOutages = outages;
        }
        if (inFlight.isEmpty() && toRetire == null) {
            // Whatever the store does not call retired is to be sent, even if it once did.
            sentTxid = 0;
        }
        if (!busy && toRetire == null) {
            long askedAtMillis = environment.nowMillis();
            long due = poll();
            if (due > environment.nowMillis()) {
                futilePolls = Math.min(futilePolls + (isSignalled ? 1 : 0), FUTILE_POLLS);
                isSignalled = false;
                polledAtElapsedMillis = environment.elapsedMillis();
                if (inFlight.isEmpty()) {
                    context.troubles().clear(lane.stream());
                }
                pollAtMillis =
                        Math.min(due, environment.nowMillis() + idlePause(environment.nowMillis() - askedAtMillis));
                return null;
            }
        }
        SourceStage.Outcome outcome = source.advance(sentTxid, toRetire);
        toRetire = null;
        busy = false;
        futilePolls = 0;
        fullPollAtMillis = Due.NOW;
        if (outcome instanceof SourceStage.Made made) {
            busy = !lane.flow().circular() && made.turns() >= source.sizer.current();
            return send(made.batch());
        } else if (outcome instanceof SourceStage.Replayed replayed) {
            return send(replayed.batch());
        }
        // A trigger's tuples were locked by others, perhaps for long. Other sources have got past what was no work.
        pollAtMillis = environment.nowMillis() + (lane.flow().kind() == Flow.Kind.TRIGGER ? polls.nextMillis() : 1);
        return null;
    }

    private long poll() {
        if (environment.elapsedMillis() < fullPollAtMillis) {
            return source.newWorkDueMillis();
        }
        long due = source.dueMillis(sentTxid);
        fullPollAtMillis = inFlight.isEmpty() ? environment.elapsedMillis() + FULL_POLL_MILLIS : Due.NOW;
        return due;
    }

    /** Until a vacuum, finding nothing in a space that was large is costly. An idle lane then asks less often, as does one that expects nothing. */
    private long idlePause(long costMillis) {
        long pause = polls.nextMillis();
        return pause < MAX_POLL_MILLIS
                ? pause
                : source.isSeldomDue()
                        ? FULL_POLL_MILLIS
                        : Math.max(pause, Math.min(MAX_RETRY_MILLIS, PAUSE_PER_COST * costMillis));
    }

    private @Nullable Delivery send(Batch batch) {
        polls.reset();
        sentTxid = batch.txid();
        if (lane.flow().stages().size() == 1) {
            recovered();
            return null;
        }
        movedAtMillis = inFlight.isEmpty() ? environment.elapsedMillis() : movedAtMillis;
        long deliveryId = ++deliveries;
        inFlight.put(deliveryId, new SourceStage.Finished(batch.txid(), batch.token()));
        return new Delivery(batch, () -> hear(deliveryId, true), () -> hear(deliveryId, false));
    }

    private void hear(long deliveryId, boolean finished) {
        verdicts.add(new Verdict(deliveryId, finished));
        supervisor.signalWork();
    }

    private void readVerdicts() {
        for (Verdict verdict = verdicts.poll(); verdict != null; verdict = verdicts.poll()) {
            SourceStage.Finished batch = inFlight.get(verdict.deliveryId());
            if (batch != null && verdict.finished()) {
                // Stages work in order, so those before it are finished too.
                inFlight.headMap(verdict.deliveryId(), true).clear();
                toRetire = batch;
                pollAtMillis = Due.NOW;
                recovered();
            } else if (batch != null) {
                context.troubles().note(lane.stream() + " refused", "a batch keeps failing after its first stage");
                startOver();
            }
        }
    }

    private void startOver() {
        inFlight.clear();
        sentTxid = 0;
        auditedAtOutages = UNAUDITED;
        busy = false;
        pollAtMillis = Due.NOW;
        fullPollAtMillis = Due.NOW;
        retryAtMillis = environment.nowMillis() + retries.nextMillis();
    }

    private void recovered() {
        retries.reset();
        supervisor.recovered();
        context.troubles().clear(lane.stream());
        movedAtMillis = environment.elapsedMillis();
    }

    private long millisUntilDue() {
        if (inFlight.size() >= MAX_IN_FLIGHT || supervisor.awaitEnd(0)) {
            return MAX_POLL_MILLIS;
        }
        long now = environment.nowMillis();
        long wait = Math.max(Math.max(retryAtMillis, pollAtMillis), now) - now;
        // No pause is this long, so the clock has been set back.
        return wait > FULL_POLL_MILLIS ? 0 : wait;
    }

    @Override
    public void pause(long maxMillis) {
        supervisor.awaitSignal(seenSignals, Math.min(maxMillis, millisUntilDue()), () -> false);
    }
}
