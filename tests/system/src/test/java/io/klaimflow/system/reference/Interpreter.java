package io.klaimflow.system.reference;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/**
 * The language's meaning, as plainly as it can be put: a turn picked at random takes one action. A turn is a stack of
 * instances, so the children of {@code each} run in order. No other order is kept, so an outcome that rests on one shows as a difference between two schedules.
 */
final class Interpreter {
    /** A template that is waited for, without its last field. */
    record Awaited(String space, List<Object> fields) {}

    private final Model model;
    private final Listing listing;
    private final Random schedule;
    private final Localities localities = new Localities();
    private final Actions actions = new Actions(localities);
    private final Races races = new Races();
    private final List<List<Node>> triggers = new ArrayList<>();
    private final List<Deque<Instance>> turns = new ArrayList<>();
    private final List<String> dead = new ArrayList<>();
    private final Blocks blocks;
    private final Pauses pauses;
    private final Loops loops;

    Interpreter(Model model, Listing listing, Random schedule) {
        this.model = model;
        this.listing = listing;
        this.schedule = schedule;
        this.blocks = new Blocks(localities, races, (instance, line) -> dead.add(fact("dead", line, instance)));
        this.pauses = new Pauses(localities, blocks, races, listing, this::newTurn);
        this.loops = new Loops(localities, blocks);
        for (List<Node> process : model.processes()) {
            if (process.get(0) instanceof Node.Await await && await.takes()) {
                triggers.add(process);
            } else {
                newTurn(Instance.root(process, Map.of(), ""));
            }
        }
    }

    void put(String space, List<Object> tuple) {
        localities.put(space, tuple);
    }

    /** Why the outcomes so far are not the only ones that the language allows. */
    Optional<String> race() {
        return races.first();
    }

    /** Runs until nothing can move. The result is empty if that takes more steps. */
    Optional<Outcome> drain(int mostSteps) {
        races.forget();
        for (int steps = 0; steps < mostSteps; steps++) {
            if (turns.isEmpty() || schedule.nextInt(4) == 0) {
                triggers.forEach(this::fire);
                if (!pauses.wakeOne(schedule) && turns.isEmpty()) {
                    return Optional.of(outcome());
                }
            } else {
                Deque<Instance> turn = turns.remove(schedule.nextInt(turns.size()));
                do {
                    step(turn);
                } while (!turn.isEmpty()
                        && turn.element().frame.outwards().stream().anyMatch(frame -> frame.kind == Frame.Kind.ATOMIC));
                if (!turn.isEmpty()) {
                    turns.add(turn);
                }
            }
        }
        return Optional.empty();
    }

    /** The templates with this tag that paused instances, or the {@code try} blocks around them, have on declared spaces. */
    List<Awaited> awaited(String tag) {
        List<Awaited> awaited = new ArrayList<>();
        for (Pauses.Paused paused : pauses.all()) {
            paused.at().matches().forEach(branch -> add(awaited, tag, branch.await(), paused.instance()));
            paused.instance().frame.outwards().stream()
                    .filter(frame -> frame.kind == Frame.Kind.TRY)
                    .forEach(frame -> frame.attempt.until().ifPresent(until -> add(awaited, tag, until, frame.owner)));
        }
        return awaited;
    }

    private static void add(List<Awaited> awaited, String tag, Node.Await await, Instance instance) {
        Node.Template template = await.template();
        String space = Localities.name(template.place(), instance.bindings);
        if (template.hasTag(tag) && Model.SPACES.contains(space)) {
            awaited.add(new Awaited(space, Term.values(template.actuals(), instance.bindings)));
        }
    }

    private void newTurn(Instance instance) {
        turns.add(new ArrayDeque<>(List.of(instance)));
    }

    private void fire(List<Node> trigger) {
        if (localities
                .oldest(((Node.Await) trigger.get(0)).template(), Map.of())
                .isPresent()) {
            Deque<Instance> turn = new ArrayDeque<>(List.of(Instance.root(trigger, Map.of(), "")));
            step(turn);
            turns.add(turn);
        }
    }

    private void step(Deque<Instance> turn) {
        Instance instance = turn.pop();
        Instance.Task task = instance.tasks.poll();
        if (task == null) {
            blocks.end(instance).ifPresent(turn::push);
            return;
        }
        Node node = task.node();
        try {
            if (task instanceof Instance.Loop loop) {
                loops.visit(loop, instance, turn).ifPresent(turn::push);
            } else if (task instanceof Instance.Choose) {
                await(node, instance).ifPresent(turn::push);
            } else {
                perform(node, instance).ifPresent(turn::push);
            }
        } catch (Term.Wrong wrong) {
            races.reportIf(node instanceof Node.Try, "an error in `until` or `within`");
            int line = listing.lineOf(wrong.origin(node));
            blocks.fail(instance, Trouble.error(line, false), line).ifPresent(turn::push);
        }
    }

    /** Gives the instance that goes on. */
    private Optional<Instance> perform(Node node, Instance instance) {
        if (node instanceof Node.Await || node instanceof Node.Probe || node instanceof Node.Sleep) {
            return await(node, instance);
        } else if (node instanceof Node.Fail fail) {
            Object reason = fail.reason().in(instance.bindings);
            int line = listing.lineOf(node);
            return blocks.fail(
                    instance,
                    reason instanceof Trouble caught ? caught : Trouble.error(line, reason.equals(Trouble.GIVEN_UP)),
                    line);
        } else if (node instanceof Node.Call call) {
            return call(call, instance);
        } else if (node instanceof Node.Fork fork) {
            blocks.startChildren(instance, 2);
            newTurn(instance.inside(instance.frame, fork.right()));
            instance.push(fork.left());
        } else if (node instanceof Node.Eval eval) {
            String self = Localities.name(eval.place(), instance.bindings);
            newTurn(Instance.root(eval.body(), Term.with(instance.bindings, "self", self), instance.proc));
        } else if (!actions.perform(node, instance) && !loops.begin(node, instance)) {
            return Optional.of(open(node, instance));
        }
        return Optional.of(instance);
    }

    private Optional<Instance> await(Node node, Instance instance) {
        return pauses.arrive(instance, Wait.of(node, instance.bindings)) ? Optional.of(instance) : Optional.empty();
    }

    private Optional<Instance> call(Node.Call call, Instance instance) {
        Model.Proc proc = Objects.requireNonNull(model.procs().get(call.proc()));
        Map<String, Object> parameters = Term.bind(proc.parameters(), Term.values(call.arguments(), instance.bindings));
        Frame frame = instance.frame;
        if (frame.kind == Frame.Kind.CATCH && frame.owner.proc.equals(call.proc())) {
            // A retry leaves the catch, and so lets a cancellation that waits for it go on.
            if (frame.isUndoing()) {
                return blocks.end(instance);
            }
            frame.kind = Frame.Kind.BLOCK;
        }
        instance.bindings.keySet().retainAll(List.of("self"));
        instance.bindings.putAll(parameters);
        instance.proc = call.proc();
        instance.push(proc.body());
        return Optional.of(instance);
    }

    private Instance open(Node node, Instance owner) {
        Frame frame = new Frame(Frame.Kind.BLOCK, owner, Node.joins(List.of(node)));
        if (node instanceof Node.Select) {
            Instance chooser = owner.inside(frame, List.of());
            chooser.tasks.push(new Instance.Choose(node));
            return chooser;
        } else if (node instanceof Node.Try attempt) {
            frame.kind = Frame.Kind.TRY;
            frame.attempt = attempt;
            frame.joins = Node.joins(attempt.body());
            attempt.until().ifPresent(until -> localities.oldest(until.template(), owner.bindings));
            attempt.within().ifPresent(within -> frame.withinMillis = within.number(owner.bindings));
            return owner.inside(frame, attempt.body());
        } else if (node instanceof Node.Atomic atomic) {
            Runnable rollBack = localities.savepoint();
            int turnsBefore = turns.size();
            frame.kind = Frame.Kind.ATOMIC;
            frame.undo = () -> {
                rollBack.run();
                turns.subList(turnsBefore, turns.size()).clear();
            };
            return owner.inside(frame, atomic.body());
        }
        return owner.inside(frame, ((Node.Block) node).body());
    }

    private Outcome outcome() {
        List<String> facts = new ArrayList<>(dead);
        Stream.concat(Model.SPACES.stream(), Model.TABLES.stream())
                .forEach(name ->
                        localities.of(name).forEach(row -> facts.add(Outcome.tuple(name, Outcome.json(row.fields())))));
        pauses.all()
                .forEach(paused ->
                        facts.add(fact("waits", listing.lineOf(paused.at().node()), paused.instance())));
        return new Outcome(facts);
    }

    private static String fact(String state, int line, Instance instance) {
        return Outcome.instance(state, line, name -> Outcome.json(Objects.requireNonNull(instance.bindings.get(name))));
    }
}
