package io.klaimflow.simulation;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A service that honours keys: a request whose key and content it has seen is answered again, and has no second effect. */
final class FakeService implements Service {
    private final String locality;
    private final SimulatedProgram.Behaviour behaviour;
    private final EffectLedger ledger;
    private final FaultSchedule schedule;
    private final Set<List<Object>> seen = new HashSet<>();
    final List<List<Value>> effects = new ArrayList<>();
    private List<Runnable> replies = new ArrayList<>();

    FakeService(String locality, SimulatedProgram.Behaviour behaviour, EffectLedger ledger, FaultSchedule schedule) {
        this.locality = locality;
        this.behaviour = behaviour;
        this.ledger = ledger;
        this.schedule = schedule;
    }

    @Override
    public String address() {
        return "the stand-in for " + locality;
    }

    @Override
    public Policy policy() {
        return new Policy(
                behaviour.guarantee(),
                Policy.DEFAULT.attempts(),
                Duration.ofMillis(10),
                Policy.DEFAULT.concurrency(),
                Duration.ZERO);
    }

    @Override
    public void check(List<Value> request) {}

    @Override
    public CompletableFuture<Outcome> call(Call call) {
        Outcome outcome = serve(call.isKeyed() ? call.key() : null, call.request());
        CompletableFuture<Outcome> reply = new CompletableFuture<>();
        replies.add(() -> reply.complete(outcome));
        return reply;
    }

    private Outcome serve(@Nullable String key, List<Value> request) {
        if (schedule.environment.happens(schedule.rates.setback())) {
            return new Setback("the connection was refused", Reach.UNSENT, Duration.ZERO);
        }
        if (key == null || seen.add(List.of(key, request))) {
            effects.add(request);
            if (key != null) {
                ledger.keysActedOn.add(key);
            }
            ledger.post(EffectLedger.Kind.CALL, locality, request, -1);
        }
        if (schedule.environment.happens(schedule.rates.setback())) {
            return new Setback("the reply was lost", Reach.UNKNOWN, Duration.ZERO);
        }
        return new Reply(
                behaviour
                        .reply()
                        .orElseGet(() -> List.of(
                                Value.Num.of(200), request.size() == 1 ? request.get(0) : Value.Seq.of(request))),
                true);
    }

    /** Hands over the replies that are on their way. */
    List<Runnable> takeReplies() {
        List<Runnable> taken = replies;
        replies = new ArrayList<>();
        return taken;
    }

    @Override
    public void close() {}
}
