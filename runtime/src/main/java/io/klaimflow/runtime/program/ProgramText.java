package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One version of a program. Instances finish on the text that they started with. */
public final class ProgramText {
    private final String id;
    private final Program program;
    private final Map<Integer, Step> byPosition = new HashMap<>();
    private final Map<String, SpaceRef> localities = new LinkedHashMap<>();
    private final Map<Set<String>, Set<String>> secretNames = new ConcurrentHashMap<>();

    public ProgramText(String id, Program program) {
        this.id = id;
        this.program = program;
        program.steps().forEach(step -> byPosition.put(step.position(), step));
        for (Locality locality : program.localities().values()) {
            localities.put(locality.name(), new SpaceRef(new Space(locality.name(), locality.kind()), null));
        }
    }

    public static ProgramText of(Program program) {
        return new ProgramText(Hashes.hex(program.text(), 16), program);
    }

    public String id() {
        return id;
    }

    public Program program() {
        return program;
    }

    public Step step(int index) {
        return program.steps().get(index);
    }

    public Step at(int position) {
        return Objects.requireNonNull(byPosition.get(position), "a stored position is no step of its text");
    }

    /**
     * The names of the variables and of objects' fields that may hold a secret.
     *
     * @param secretFields by service, the fields of its requests that carry one
     */
    public Set<String> secretNames(Map<String, Set<String>> secretFields) {
        Set<String> fields = localities.keySet().stream()
                .flatMap(locality -> secretFields.getOrDefault(locality, Set.of()).stream())
                .collect(Collectors.toSet());
        return secretNames.computeIfAbsent(fields, unseen -> SecretNames.of(program, fields));
    }

    /** The steps from {@code first} to {@code last}, both included; none if {@code first} is {@link Step#END}. */
    public List<Step> steps(int first, int last) {
        return first == Step.END ? List.of() : program.steps().subList(first, last + 1);
    }

    /** The declared localities, of all kinds. */
    public List<Space> localities() {
        return localities.values().stream().map(SpaceRef::space).toList();
    }

    /** One that is declared. */
    public Space locality(String name) {
        return Objects.requireNonNull(localities.get(name)).space();
    }

    /** Whether a trigger on the locality has a key. */
    public boolean hasKeys(String locality) {
        return triggerHeads(locality).stream().anyMatch(head -> ((Op.Await) head.op()).by() != null);
    }

    /** The first actions of the triggers on one locality, in the order of the text. */
    public List<Step> triggerHeads(String locality) {
        return triggerHeads().stream()
                .filter(head -> source(head).name().equals(locality))
                .toList();
    }

    /** The {@code in} that each trigger begins with. */
    public List<Step> triggerHeads() {
        return program.processes().stream()
                .filter(Program.TopLevel::trigger)
                .map(process -> step(process.entry()))
                .toList();
    }

    /** The locality that a trigger takes from. */
    public Space source(Step head) {
        return possibleSpaces(((Op.Await) head.op()).place()).get(0);
    }

    /** The locality of an {@code out} that names one of this kind. */
    public Optional<Space> destination(Step step, Class<? extends Locality.Kind> kind) {
        return step.op() instanceof Op.Out out ? named(out, kind) : Optional.empty();
    }

    /** Such a step is taken together with the call before it, so no instance ever stands there. */
    public boolean takesReply(Step step) {
        return step.op() instanceof Op.Lookup lookup
                && named(lookup, Locality.Service.class).isPresent();
    }

    /** The text of the action that an error is about. A reply that does not match is one of the call's step, at a later line. */
    public String actionAt(Step step, int line) {
        return program.steps().stream()
                .skip(step.index() + 1L)
                .limit(1)
                .filter(next -> takesReply(next) && next.line() == line && line != step.line())
                .findFirst()
                .orElse(step)
                .source();
    }

    private Optional<Space> named(Op.Located action, Class<? extends Locality.Kind> kind) {
        return action.place() instanceof Place.Named place
                ? Optional.of(declared(place).space()).filter(space -> kind.isInstance(space.kind()))
                : Optional.empty();
    }

    /** Every action on a locality that an instance can stand at, so not the one that begins a trigger. */
    public List<Step> locatedSteps() {
        Set<Integer> heads = triggerHeads().stream().map(Step::index).collect(Collectors.toSet());
        return program.steps().stream()
                .filter(step -> step.op() instanceof Op.Located && !heads.contains(step.index()) && !takesReply(step))
                .toList();
    }

    /** The actions on localities that a step stands for. */
    public List<Op.Located> actions(Step step) {
        return actionSteps(step).stream()
                .map(action -> (Op.Located) action.op())
                .toList();
    }

    /** Their steps: itself, those of its {@code atomic} block, what its {@code select} or {@code until} waits for, or none. */
    public List<Step> actionSteps(Step step) {
        if (step.op() instanceof Op.Atomic atomic) {
            return atomic.actions().stream().map(this::step).toList();
        }
        return step.op() instanceof Op.Located && !takesReply(step) ? List.of(step) : awaits(step);
    }

    /** The {@code in}s and {@code read}s that something at this step can wait for. */
    public List<Step> awaits(Step step) {
        if (step.op() instanceof Op.Select select) {
            return select.successors().stream()
                    .map(this::step)
                    .filter(branch -> branch.op() instanceof Op.Await)
                    .toList();
        } else if (step.op() instanceof Op.Join join && join.guard() != null) {
            return join.guard().until() == Step.END
                    ? List.of()
                    : List.of(step(join.guard().until()));
        }
        return step.op() instanceof Op.Await && !takesReply(step) ? List.of(step) : List.of();
    }

    /** How many blocks of the step's own process wait for an instance that is there. */
    public int blocksAround(Step step) {
        int blocks = 0;
        for (int block = step.block(); block != Step.END; block = step(block).block()) {
            blocks += ((Op.Join) step(block).op()).isTail() ? 0 : 1;
        }
        return blocks;
    }

    /** The name and arity of the {@code proc} that the step is in; empty for a top-level process. */
    public String procOf(Step step) {
        for (Program.Proc proc : program.procs()) {
            if (proc.entry() != Step.END && proc.entry() <= step.index() && step.index() <= proc.last()) {
                return signature(proc);
            }
        }
        return "";
    }

    public static String signature(Program.Proc proc) {
        return proc.name() + "/" + proc.slots().size();
    }

    /**
     * The space that a place names for an instance.
     *
     * @throws Failure if it is a variable that names none
     */
    public SpaceRef target(Place place, @Nullable Value[] frame) {
        if (place instanceof Place.Named named) {
            return declared(named);
        }
        Place.Variable variable = (Place.Variable) place;
        Value value = frame[variable.slot()];
        if (value == null) {
            throw new Failure(variable.name() + " has no value outside an eval");
        }
        if (value instanceof Value.Str name) {
            SpaceRef target = SpaceRef.isFresh(name.value()) ? SpaceRef.of(name.value()) : localities.get(name.value());
            if (target != null && target.space().isSql()) {
                return target;
            }
        }
        throw new Failure(variable.name() + " is " + Json.excerpt(value)
                + ", which names neither a declared sql locality nor a fresh space");
    }

    /**
     * The place that decides a step's site. An {@code atomic} block goes where its named localities are; failing that, where a
     * variable from before the block points; failing that, to the fresh spaces.
     */
    public Optional<Place> anchor(Step step) {
        List<Place> places = actions(step).stream().map(Op.Located::place).toList();
        return places.stream().filter(Place.Named.class::isInstance).findFirst().or(() -> places.stream()
                .filter(place -> isBound(step, (Place.Variable) place))
                .findFirst());
    }

    private static boolean isBound(Step step, Place.Variable variable) {
        return step.scope().bindings().stream().anyMatch(binding -> binding.slot() == variable.slot());
    }

    /** Every table that a place can stand for. */
    public List<Space> possibleSpaces(Place place) {
        if (place instanceof Place.Named named) {
            return List.of(declared(named).space());
        }
        List<Space> possible = new ArrayList<>(List.of(Space.FRESH));
        if (!((Place.Variable) place).onlyFresh()) {
            localities().stream().filter(Space::isSql).forEach(possible::add);
        }
        return possible;
    }

    public Optional<Program.Proc> proc(String name, int arity) {
        for (Program.Proc proc : program.procs()) {
            if (proc.name().equals(name) && proc.slots().size() == arity) {
                return Optional.of(proc);
            }
        }
        return Optional.empty();
    }

    private SpaceRef declared(Place.Named place) {
        return Objects.requireNonNull(localities.get(place.name()));
    }
}
