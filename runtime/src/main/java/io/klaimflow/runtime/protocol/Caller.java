package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.activity.Meters;
import io.klaimflow.runtime.connect.Service;
import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.machine.Budget;
import io.klaimflow.runtime.plan.Guarantee;
import io.klaimflow.runtime.program.Text;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.InstanceState;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.StoredInstance;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes one service's calls. A call is leased in the store before it is sent, and keeps its place among those in flight until
 * its outcome is committed; so a crash repeats, or leaves in doubt, no more calls than may be in flight. One transaction
 * records the attempts that have ended and leases the next ones. A call that is over goes to the ready queue.
 */
final class Caller implements Feeder {
    /** Short, so that a crashed run's calls are soon taken up; a live run renews it. */
    private static final long LEASE_MILLIS = 5000;

    private static final long RENEW_MILLIS = 1000;
    private static final long MAX_POLL_MILLIS = 250;

    private static final class Flight {
        final Calls.Row row;
        final InstanceState.CallState state;
        final long lease;
        final Faults.Pass faults;
        volatile Service.@Nullable Outcome outcome;

        Flight(Calls.Row row, long lease, Faults.Pass faults) {
            this.row = row;
            this.state = (InstanceState.CallState) row.instance().state();
            this.lease = lease;
            this.faults = faults;
        }
    }

    private final Lane lane;
    private final Context context;
    private final World world;
    private final Supervisor supervisor;
    private final String program;
    private final Service service;
    private final CallRules rules;
    private final Pace pace;
    private final Gate gate;
    private final SetbackNotices notices;
    private final List<Flight> flights = new ArrayList<>();
    private final Backoff polls = new Backoff(MAX_POLL_MILLIS);
    private final Backoff retries = new Backoff(RENEW_MILLIS);
    private long renewedAtMillis;
    private volatile long pauseMillis;
    private volatile long seenRings;
    private volatile boolean anyEnded;

    Caller(Lane lane, Context context) {
        String locality = Objects.requireNonNull(lane.flow().locality());
        this.lane = lane;
        this.context = context;
        this.world = context.world();
        this.supervisor = context.supervisor();
        this.program = lane.deployment().plan().program();
        this.service = lane.deployment().endpoints().service(locality);
        this.rules =
                new CallRules(locality, service.policy(), lane.flow().source().guarantee());
        this.notices = new SetbackNotices(locality, supervisor.observer());
        this.pace = new Pace(service.policy().spacing());
        this.gate = new Gate(lane, supervisor);
    }

    @Override
    public @Nullable Delivery next() {
        try {
            turn(!supervisor.awaitEnd(0));
            retries.reset();
        } catch (StoreException.Outage outage) {
            supervisor.report(outage);
            supervisor.awaitEnd(retries.nextMillis());
        } catch (RuntimeException | Error fatal) {
            supervisor.abort(fatal);
        }
        return null;
    }

    @Override
    public void pause(long maxMillis) {
        supervisor.awaitRing(seenRings, Math.min(maxMillis, pauseMillis), () -> anyEnded);
    }

    /** Starts no more calls, and records those in flight as they end. A call that aborted the run never ends. */
    @Override
    public synchronized void land() {
        while (!flights.isEmpty()
                && supervisor.failure().isEmpty()
                && !Thread.currentThread().isInterrupted()) {
            turn(false);
            pause(flights.isEmpty() ? 0 : RENEW_MILLIS);
        }
    }

    private synchronized void turn(boolean starting) {
        seenRings = supervisor.rings();
        anyEnded = false;
        pauseMillis = 0;
        long now = world.nowMillis();
        List<Flight> ended =
                flights.stream().filter(flight -> flight.outcome != null).toList();
        if (springs(ended)) {
            return;
        }
        int slots = starting ? service.policy().concurrency() - flights.size() + ended.size() : 0;
        int room = Math.min(slots, pace.allowance(now));
        if (ended.isEmpty() && !needsRenewal(now)) {
            long due = slots == 0 ? Source.NEVER : room == 0 ? pace.nextMillis() : nextDue();
            if (due > now) {
                pauseMillis = Math.min(due - now, polls.nextMillis());
                return;
            }
        }
        try {
            exchange(ended, room);
        } catch (Faults.Sprung sprung) {
            sprung.crashIfAsked();
        }
    }

    /** The critical zone of a call lies between its reply and the record of it. */
    private boolean springs(List<Flight> ended) {
        for (Flight flight : ended) {
            try {
                flight.faults.zone();
            } catch (Faults.Sprung sprung) {
                sprung.crashIfAsked();
                flights.remove(flight);
                return true;
            }
        }
        return false;
    }

    private long nextDue() {
        return lane.source().read(transaction -> {
            lane.readOpen(transaction);
            return gate.delay(
                    transaction,
                    transaction.calls().nextDue(program, rules.service()).orElse(Source.NEVER));
        });
    }

    private boolean needsRenewal(long now) {
        return !flights.isEmpty() && Math.abs(now - renewedAtMillis) >= RENEW_MILLIS;
    }

    /** What one transaction has done: it leased these, and all leases in flight date from that time or later. */
    private record Exchange(List<Flight> leased, long renewedAtMillis) {}

    private void exchange(List<Flight> ended, int room) {
        Exchange done = lane.source().write(transaction -> {
            // The stream's row is the fence: a run that has been superseded starts no call.
            boolean starts = room > 0 && lane.isOpen(transaction) && gate.isOpen(transaction);
            Calls calls = transaction.calls();
            long now = world.nowMillis();
            List<StoredInstance> over = new ArrayList<>();
            ended.stream()
                    .collect(Collectors.groupingBy(flight -> flight.lease, LinkedHashMap::new, Collectors.toList()))
                    .forEach((lease, some) -> record(calls, lease, some, now, over));
            // Asked only now: after a long wait for the lock, its own calls would look abandoned.
            boolean renewing = needsRenewal(now);
            if (renewing) {
                flights.forEach(flight -> calls.renew(flight.row.id(), flight.lease, now + LEASE_MILLIS));
            }
            List<Flight> next = starts ? lease(calls, room, now, over) : List.of();
            if (!over.isEmpty()) {
                transaction.ready().add(program, over);
            }
            return new Exchange(next, renewing || flights.size() == ended.size() ? now : renewedAtMillis);
        });
        List<Flight> leased = done.leased();
        renewedAtMillis = done.renewedAtMillis();
        flights.removeAll(new HashSet<>(ended));
        for (Flight flight : ended) {
            if (flight.outcome instanceof Service.Setback setback
                    && rules.judge(setback, flight.row.failures(), 0) instanceof CallRules.Again) {
                notices.tell(setback, world.nowMillis());
            }
        }

        pace.spend(leased.size());
        leased.forEach(this::send);
        polls.reset();
        supervisor.ring();
        // Whatever was due may be another run's; do not spin on it.
        seenRings = ended.isEmpty() && leased.isEmpty() ? supervisor.rings() : seenRings;
        pauseMillis = 1;
    }

    private void record(Calls calls, long lease, List<Flight> ended, long now, List<StoredInstance> over) {
        Map<Long, StoredInstance> finished = new LinkedHashMap<>();
        for (Flight flight : ended) {
            CallRules.Verdict verdict =
                    rules.judge(Objects.requireNonNull(flight.outcome), flight.row.failures(), world.token());
            if (verdict instanceof CallRules.Again again) {
                calls.postpone(flight.row.id(), flight.lease, now + again.pauseMillis());
            } else {
                finished.put(
                        flight.row.id(),
                        flight.row.instance().with(flight.state.ended(((CallRules.Over) verdict).ending())));
            }
        }
        finished.keySet().retainAll(new HashSet<>(calls.remove(List.copyOf(finished.keySet()), lease)));
        over.addAll(finished.values());
    }

    private List<Flight> lease(Calls calls, int room, long now, List<StoredInstance> over) {
        long lease = world.token();
        List<Calls.Row> due = calls.due(program, rules.service(), now, new Limit(room, Budget.READ_BYTES));
        calls.lease(
                due.stream().map(Calls.Row::id).toList(),
                lease,
                rules.once() ? Calls.State.SENT_ONCE : Calls.State.SENT,
                now + LEASE_MILLIS);
        List<Flight> leased = new ArrayList<>();
        for (Calls.Row row : due) {
            Flight flight = new Flight(row, lease, context.faults().pass());
            if (rules.inDoubt(row)) {
                calls.remove(List.of(row.id()), lease);
                over.add(row.instance()
                        .with(flight.state.ended(rules.doubt("the run stopped while the call was in flight"))));
            } else {
                Text text = lane.deployment().texts().get(row.instance().text());
                flight.faults.reach(text, text.at(row.instance().position()), 0);
                leased.add(flight);
            }
        }
        return leased;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both of its endings are handled here.
    private void send(Flight flight) {
        flights.add(flight);
        String key = rules.guarantee() == Guarantee.AT_LEAST_ONCE ? null : flight.state.key();
        long sentNanos = System.nanoTime();
        service.call(key, flight.state.request()).whenComplete((outcome, fatal) -> {
            if (fatal != null) {
                supervisor.abort(
                        fatal instanceof CompletionException
                                ? Objects.requireNonNullElse(fatal.getCause(), fatal)
                                : fatal);
            }
            meter(outcome, System.nanoTime() - sentNanos);
            flight.outcome = outcome;
            anyEnded = true;
            supervisor.nudge();
        });
    }

    private void meter(Service.@Nullable Outcome outcome, long nanos) {
        context.recorder().called(lane.flow().source(), nanos);
        context.recorder()
                .count(lane.flow().source(), outcome instanceof Service.Reply ? Meters.TUPLES : Meters.FAILURES, 1);
    }

    @Override
    public void ack(long ticket) {
        throw new IllegalStateException("calls are not delivered to stages");
    }

    @Override
    public void fail(long ticket) {
        ack(ticket);
    }
}
