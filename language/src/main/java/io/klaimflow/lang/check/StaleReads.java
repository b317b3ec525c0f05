package io.klaimflow.lang.check;

import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds each read in a trigger without a key that a pause, and then a write to the same place, can follow. */
final class StaleReads {
    /** Every read is followed to the end, which in a generated program could take minutes; and this is only advice. */
    private static final long MAX_VISITS = 2_000_000;

    record Finding(Step read, Step pause, Step write) {}

    /** A step that is reached after the read, and the first pause on the way there. */
    private record Visit(int step, @Nullable Step pause) {}

    private final Program program;
    private final Map<String, Integer> procEntries = new HashMap<>();
    private long visits;

    StaleReads(Program program) {
        this.program = program;
        program.procs()
                .forEach(
                        proc -> procEntries.put(proc.name() + "/" + proc.slots().size(), proc.entry()));
    }

    List<Finding> search() {
        List<Finding> found = new ArrayList<>();
        inTriggersWithoutKey().stream().mapToObj(program.steps()::get).forEach(step -> {
            if (step.op() instanceof Op.Lookup lookup && !lookup.changes()) {
                follow(step, lookup).ifPresent(found::add);
            }
        });
        return found;
    }

    private BitSet inTriggersWithoutKey() {
        Deque<Integer> open = new ArrayDeque<>();
        for (Program.TopLevel process : program.processes()) {
            if (process.trigger()
                    && ((Op.Await) program.steps().get(process.entry()).op()).by() == null) {
                open.add(process.entry());
            }
        }
        BitSet reached = new BitSet();
        while (!open.isEmpty()) {
            int index = open.pop();
            if (!reached.get(index)) {
                reached.set(index);
                followers(program.steps().get(index)).forEach(open::add);
            }
        }
        return reached;
    }

    private Optional<Finding> follow(Step read, Op.Lookup lookup) {
        Place place = lookup.place();
        boolean onlyProbes = lookup.template().formals().isEmpty();
        // Each step has two bits: one for before a pause, and one for after.
        BitSet seen = new BitSet();
        Deque<Visit> open = new ArrayDeque<>();
        followers(read).forEach(next -> open.add(new Visit(next, null)));
        while (!open.isEmpty() && visits++ < MAX_VISITS) {
            Visit visit = open.pop();
            Step step = program.steps().get(visit.step());
            Step earlier = visit.pause();
            int bit = 2 * step.index() + (earlier == null ? 0 : 1);
            // A loop that comes to the read again has a fresh value. A variable means nothing in another proc.
            if (seen.get(bit)
                    || step.index() == read.index()
                    || (step.op() instanceof Op.Call && place instanceof Place.Variable)) {
                continue;
            }
            seen.set(bit);
            // A loop often only picks the rows, and each is read again when its time has come.
            if (earlier != null && lookup instanceof Op.Scan && readsAgain(step.op(), place)) {
                continue;
            }
            if (writes(step.op(), place)) {
                if (earlier != null) {
                    return Optional.of(new Finding(read, earlier, step));
                }
                // A probe that its own turn has acted on leaves no value behind that could go stale.
                if (onlyProbes) {
                    continue;
                }
            }
            Step pause = earlier == null && mayPause(step.op()) ? step : earlier;
            followers(step).forEach(next -> open.add(new Visit(next, pause)));
        }
        return Optional.empty();
    }

    private static boolean readsAgain(Op op, Place place) {
        return op instanceof Op.Lookup lookup
                && !lookup.changes()
                && lookup.place().equals(place);
    }

    private static boolean writes(Op op, Place place) {
        return op instanceof Op.Located action
                && action.place().equals(place)
                && (!(op instanceof Op.Lookup lookup) || lookup.changes());
    }

    private boolean mayPause(Op op) {
        return op instanceof Op.Sleep
                || op instanceof Op.Await
                || (op instanceof Op.Out out
                        && out.place() instanceof Place.Named named
                        && Objects.requireNonNull(program.localities().get(named.name()))
                                        .kind()
                                instanceof Locality.Service);
    }

    private Stream<Integer> followers(Step step) {
        Stream<Integer> next = step.op() instanceof Op.Call call
                ? Stream.ofNullable(
                        procEntries.get(call.name() + "/" + call.arguments().size()))
                : step.op().successors().stream();
        if (step.block() != Step.END) {
            next = Stream.concat(
                    next, ((Op.Join) program.steps().get(step.block()).op()).exits().stream());
        }
        return Stream.concat(next, Stream.ofNullable(step.handler()).map(Handler::next))
                .filter(index -> index != Step.END);
    }
}
