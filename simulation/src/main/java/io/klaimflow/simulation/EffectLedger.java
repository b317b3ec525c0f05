package io.klaimflow.simulation;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.instance.ValueCache;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Joining;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.transaction.EffectListener;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Double-entry books of instances, tuples, calls and records. Whoever leaves one posts +1, and whoever takes it over posts
 * -1. An account that ends above zero is a loss, and one below zero a repeat. Since nothing is compared with another run,
 * order, {@code now()} and {@code uuid()} make no difference. Equal things share an account, as either will do for the other.
 */
final class EffectLedger implements EffectListener {
    /**
     * One kind of thing.
     *
     * @param place a locality, a process, or a position in a text
     */
    record Account(Kind kind, String place, String content) {}

    enum Kind {
        PROCESS,
        INSTANCE,
        TUPLE,
        CALL,
        RECORD,
        HELD,
        /** A call that was cancelled after the service may have acted on it, by its key. */
        DOUBT
    }

    /** @param step where it happened, and {@code shown} what, for the report */
    record Posting(Account account, int amount, @Nullable Step step, String shown) {}

    private final Map<String, ProgramText> texts = new HashMap<>();
    private final Set<String> processes = new HashSet<>();

    /** What no restore of a store undoes. */
    private final List<Posting> outside = new ArrayList<>();

    private List<Posting> open = outside;

    /** Those of the calls that have had their effect. */
    final Set<String> keysActedOn = new HashSet<>();

    boolean countsCalls = true;

    /** Says that the text is about to run, so that each run-once process is owed a start. */
    void expect(ProgramText text) {
        texts.put(text.id(), text);
        for (Program.TopLevel process : text.program().processes()) {
            if (!process.trigger() && processes.add(process.id())) {
                post(new Account(Kind.PROCESS, process.id(), ""), 1, text.step(process.entry()), "");
            }
        }
    }

    /** Runs a transaction. What it posts counts only if it commits, and then goes into its store's list. */
    <T> T record(List<Posting> committed, Supplier<T> transaction) {
        open = new ArrayList<>();
        try {
            T result = transaction.get();
            committed.addAll(open);
            return result;
        } finally {
            open = outside;
        }
    }

    void post(Kind kind, String locality, List<Value> tuple, int amount) {
        post(kind, locality, Json.writeTuple(tuple), amount, null);
    }

    private void post(Kind kind, String locality, String tuple, int amount, @Nullable Step step) {
        post(new Account(kind, locality, tuple), amount, step, tuple);
    }

    private void post(Account account, int amount, @Nullable Step step, String shown) {
        open.add(new Posting(account, amount, step, shown));
    }

    void post(Instance instance, int amount) {
        // A watcher can be dismissed unread.
        if (instance.state instanceof InstanceState.Watching) {
            return;
        }
        Step step = instance.step;
        String bindings = instance.bindings().entrySet().stream()
                .map(binding -> "\"" + binding.getKey() + "\":" + Json.write(binding.getValue()))
                .collect(Collectors.joining(",", "{", "}"));
        // What rests in a join is the same instance, whatever its children have reported.
        boolean reports = instance.state instanceof Joining || instance.state instanceof Ended;
        String state = instance.state.name() + (reports ? "" : Json.writeTuple(instance.state.operands()));
        String shown = instance.state instanceof InstanceState.Evaluated evaluated
                ? Json.writeTuple(evaluated.operands())
                : bindings;
        if (instance.state instanceof InstanceState.CallState call) {
            // It comes back with the call's ending, and is the same instance.
            state = call.key();
            shown = Json.writeTuple(call.request());
            String service = ((Op.Out) step.op()).place().name();
            if (amount > 0 && call.ending() == null) {
                post(Kind.CALL, service, shown, 1, step);
            } else if (call.ending() instanceof InstanceState.Recalled recalled) {
                // A call that is taken back is owed no effect, unless it is made again.
                post(Kind.CALL, service, shown, amount, step);
                if (recalled.history().mayHaveActed()) {
                    post(new Account(Kind.DOUBT, service, String.valueOf(call.key())), -amount, step, shown);
                }
            }
        }
        post(
                new Account(Kind.INSTANCE, instance.text.id() + ":" + step.position(), bindings + state),
                amount,
                step,
                shown);
    }

    Instance restore(Store store, StoredInstance instance) {
        return store.read(transaction -> Instance.restore(
                instance,
                Objects.requireNonNull(texts.get(instance.text())),
                SharedValues.of(transaction, new ValueCache())));
    }

    @Override
    public void began(Instance instance) {
        instance.text.program().processes().stream()
                .filter(process -> process.entry() == instance.step.index())
                .forEach(process -> post(new Account(Kind.PROCESS, process.id(), ""), -1, instance.step, ""));
    }

    @Override
    public void claimed(Space source, Step head, Supplier<String> input) {
        // Upserts and defaults put a user's rows beyond counting.
        if (!source.isUserTable()) {
            post(Kind.TUPLE, source.name(), input.get(), -1, head);
        }
    }

    @Override
    public void resumed(Instance instance) {
        post(instance, -1);
    }

    @Override
    public void published(Instance instance) {
        post(
                Kind.RECORD,
                ((Op.Out) instance.step.op()).place().name(),
                Json.writeTuple(instance.state.operands()),
                1,
                instance.step);
    }

    @Override
    public void left(Instance instance) {
        post(instance, 1);
    }

    @Override
    public void held(String locality, List<Value> tuple, int change) {
        post(Kind.HELD, locality, tuple, change);
    }

    @Override
    public void changed(Space space, List<List<Value>> removed, List<List<Value>> added) {
        removed.forEach(tuple -> post(Kind.TUPLE, space.name(), tuple, -1));
        added.forEach(tuple -> post(Kind.TUPLE, space.name(), tuple, 1));
    }

    /**
     * The accounts that do not come to zero.
     *
     * @param stocktaking posts -1 for everything that is still there
     */
    List<Violation> balance(List<Posting> ofStores, Runnable stocktaking) {
        List<Posting> all = new ArrayList<>(outside);
        all.addAll(ofStores);
        record(all, () -> {
            stocktaking.run();
            return true;
        });
        Map<Account, Posting> sums = new LinkedHashMap<>();
        for (Posting each : all) {
            boolean isDoubt = each.account().kind() == Kind.DOUBT;
            if (isDoubt && !keysActedOn.contains(each.account().content())) {
                continue;
            }
            Posting posting = isDoubt
                    ? new Posting(
                            new Account(Kind.CALL, each.account().place(), each.shown()),
                            each.amount(),
                            each.step(),
                            each.shown())
                    : each;
            sums.merge(
                    posting.account(),
                    posting,
                    (sum, next) -> new Posting(
                            sum.account(),
                            sum.amount() + next.amount(),
                            sum.step() == null ? next.step() : sum.step(),
                            sum.shown()));
        }
        return sums.values().stream()
                .filter(sum ->
                        sum.amount() != 0 && (countsCalls || sum.account().kind() != Kind.CALL))
                .map(this::violation)
                .toList();
    }

    @SuppressWarnings("ReferenceEquality") // Two texts can have equal steps.
    private SourceLine lineOf(Step step) {
        return texts.values().stream()
                .map(ProgramText::program)
                .filter(program -> program.steps().stream().anyMatch(own -> own == step))
                .map(program -> program.lineOf(step))
                .findFirst()
                .orElseGet(() -> new SourceLine(null, step.line()));
    }

    private Violation violation(Posting sum) {
        Step step = sum.step();
        return new Violation(
                sum.amount() < 0 ? Violation.Kind.REPEAT : Violation.Kind.LOSS,
                step == null ? null : lineOf(step),
                step == null ? sum.account().place() : step.source(),
                sum.shown(),
                Math.abs(sum.amount()));
    }
}
