package io.klaimflow.system.reference;

import static io.klaimflow.system.reference.Dice.V;
import static io.klaimflow.system.reference.Scope.Inside.ATOMIC;
import static io.klaimflow.system.reference.Scope.Inside.CANCELLABLE;
import static io.klaimflow.system.reference.Scope.Inside.CATCH;

import io.klaimflow.system.reference.Node.Formal;
import io.klaimflow.system.reference.Node.Out;
import io.klaimflow.system.reference.Node.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;

/**
 * Makes random programs whose outcome does not depend on the order in which instances run, except where {@link Races}
 * says so. A tuple's first field says how it may be used:
 *
 * <ul>
 *   <li>{@code log}: nothing looks for it.
 *   <li>{@code own}: only the instance named in it touches it, in any way.
 *   <li>{@code msg}: its channel has one receiver, which waits, and either one sender or a receiver that only adds up.
 *   <li>{@code fact}: there is at most one for a key, and it is only waited for and read.
 *   <li>{@code count}: there is at most one, which is taken, added to and put back.
 *   <li>{@code total}: it is added to or created, in {@code atomic}.
 *   <li>{@code job}: one trigger takes it. Triggers feed only later triggers, so the work ends.
 *   <li>{@code mail}: one action waits for it. It is put beforehand, or by the test while nothing runs.
 *   <li>{@code item}: one loop visits it, and only that loop's instance and children touch it.
 * </ul>
 */
final class Generator {
    /** One {@code atomic} block or {@code select} may use these together, so they must be in one database. */
    static final List<String> NEIGHBOURS = List.of("a", "b");

    /** Bound wherever an instance can wait or die: a key, and two numbers that are often bound again. */
    static final List<String> REGISTERS = List.of("k", "v", "w");

    static final int TRIGGERS = 3;
    static final int FACT_KEYS = 3;
    static final int DEEPEST = 3;

    private static final int PROCS = 2;
    private static final Term FUEL = Term.variable("fuel");

    private final Dice dice;
    private final WaitGenerator waits;
    private final TryGenerator tries;
    private final ItemGenerator items;
    private final List<String> sources = new ArrayList<>();
    private int firstFedTrigger;

    /** The one that is being written, or "". */
    private String proc = "";

    Generator(Random random) {
        this.dice = new Dice(random);
        this.waits = new WaitGenerator(dice, this);
        this.tries = new TryGenerator(dice, this, waits);
        this.items = new ItemGenerator(dice, this, waits);
        for (int i = 0; i < TRIGGERS; i++) {
            sources.add(dice.pick(Model.SPACES));
        }
    }

    /** Where the trigger takes its {@code ("job", trigger, key, number)} tuples. */
    String sourceOf(int trigger) {
        return sources.get(trigger);
    }

    Model program() {
        List<List<Node>> processes = new ArrayList<>();
        for (int trigger = 0; trigger < TRIGGERS; trigger++) {
            firstFedTrigger = trigger + 1;
            Template job = new Template(
                    List.of(Term.of("job"), Term.of(trigger)),
                    List.of(new Formal("k", false), new Formal("v", true)),
                    Term.locality(sourceOf(trigger)));
            processes.add(process(new Node.Await(true, job)));
        }
        firstFedTrigger = 0;
        processes.add(process(new Node.Let("k", Term.of("once")), new Node.Let("v", dice.small())));

        firstFedTrigger = TRIGGERS;
        Map<String, Model.Proc> procs = new TreeMap<>();
        for (int i = 0; i < PROCS; i++) {
            proc = "P" + i;
            Scope scope = dice.chance(3) ? Scope.initial().withPlace(Term.SELF) : Scope.initial();
            List<Node> work = new ArrayList<>();
            if (dice.chance(2)) {
                tries.add(work, scope.deeper().inside(CANCELLABLE, true));
            } else {
                work.addAll(sequence(scope.deeper()));
            }
            Node body = new Node.If(FUEL.below(Term.of(1)), List.of(dice.log(scope)), work);
            procs.put(proc, new Model.Proc(List.of("k", "v", "w", "fuel"), List.of(body)));
        }
        return new Model(dice.funs, procs, processes);
    }

    private List<Node> process(Node... opening) {
        List<Node> nodes = new ArrayList<>(List.of(opening));
        nodes.add(new Node.Let("w", dice.small()));
        nodes.addAll(sequence(Scope.initial()));
        return nodes;
    }

    List<Node> sequence(Scope start) {
        List<Node> nodes = new ArrayList<>();
        Scope scope = start;
        for (int left = 1 + dice.below(Math.max(2, 5 - 2 * start.depth())); left > 0; left--) {
            if (scope.depth() < DEEPEST && dice.chance(2 + scope.depth())) {
                scope = addCompound(nodes, scope);
            } else if (!scope.is(ATOMIC) && dice.chance(3)) {
                scope = waits.add(nodes, scope);
            } else {
                scope = addSimple(nodes, scope);
            }
        }
        nodes.add(scope.depth() < DEEPEST && dice.chance(2) ? ending(scope) : dice.log(scope));
        return nodes;
    }

    Scope addSimple(List<Node> nodes, Scope scope) {
        switch (dice.below(10)) {
            case 0, 1 -> nodes.add(own(scope, dice.place(scope)));
            case 2, 3 -> nodes.add(new Node.Let(dice.register(), dice.number(scope)));
            case 4 -> {
                Term place = dice.place(scope);
                Term all = Term.variable(dice.name());
                nodes.add(own(scope, place));
                nodes.add(own(scope, place));
                nodes.add(new Node.Gather(dice.chance(2), owned(scope, all.text(), place)));
                nodes.add(dice.log(scope, all));
                return scope.withNumber(all.length());
            }
            case 5 -> nodes.add(addToTotal(scope));
            case 6 -> {
                if (!scope.is(ATOMIC)) {
                    String name = dice.name();
                    nodes.add(dice.chance(2) ? new Node.NewSpace(name) : new Node.Let(name, dice.somePlace(scope)));
                    return scope.withPlace(Term.variable(name));
                }
            }
            case 7 -> {
                if (!scope.is(ATOMIC) && firstFedTrigger < TRIGGERS) {
                    int trigger = firstFedTrigger + dice.below(TRIGGERS - firstFedTrigger);
                    Term source = Term.locality(sourceOf(trigger));
                    nodes.add(Out.at(
                            source, Term.of("job"), Term.of(trigger), scope.unique(dice.mark()), dice.number(scope)));
                }
            }
            case 8 -> {
                Term place = dice.place(scope);
                nodes.add(own(scope, place));
                nodes.add(new Node.Delete(owned(scope, dice.register(), place)));
            }
            default -> nodes.add(dice.log(scope));
        }
        return scope;
    }

    private Scope addCompound(List<Node> nodes, Scope scope) {
        String name = dice.name();
        switch (dice.below(scope.is(ATOMIC) ? 8 : 15)) {
            case 0 -> nodes.add(new Node.Block(List.of(ending(scope.deeper()))));
            case 1 -> nodes.add(new Node.For(name, dice.list(scope), sequence(scope.turn(Term.variable(name)))));
            case 2, 3 -> nodes.add(tries.plain(scope));
            case 4 ->
                nodes.add(new Node.Atomic(List.of(
                        new Node.Block(sequence(scope.atomic(dice.inOneDatabase(scope)))), tries.mayFail(scope))));
            case 5 -> nodes.add(new Node.Eval(sequence(scope.evaluated(dice.mark())), dice.place(scope)));
            case 6, 7 -> items.add(nodes, scope);
            case 8 -> {
                return addEach(nodes, scope, dice.list(scope));
            }
            case 9 -> {
                List<Node> children = new ArrayList<>();
                children.addAll(sequence(addEach(children, scope, dice.list(scope))));
                nodes.add(new Node.Block(children));
            }
            case 10 -> waits.addSelect(nodes, scope);
            default -> tries.add(nodes, scope);
        }
        return scope;
    }

    /** Gives the children's scope. */
    Scope addEach(List<Node> nodes, Scope scope, Term list) {
        Term element = Term.variable(dice.name());
        nodes.add(new Node.Each(element.text(), list));
        return scope.child(Term.list(List.of(dice.mark(), element))).withNumber(element);
    }

    private Node ending(Scope scope) {
        Scope branch = scope.deeper();
        return switch (dice.below(scope.is(ATOMIC) ? 3 : 6)) {
            case 0 -> new Node.If(dice.test(scope), sequence(branch), sequence(branch));
            case 1, 2 -> {
                boolean pauses = !scope.is(ATOMIC) && dice.chance(scope.is(CANCELLABLE) ? 6 : 2);
                yield new Node.Probe(
                        dice.chance(2),
                        owned(scope, dice.chance(5) ? "_" : dice.register(), dice.place(scope)),
                        pauses ? Optional.of(dice.moment(scope)) : Optional.empty(),
                        sequence(branch),
                        sequence(branch));
            }
            case 3 -> new Node.Fork(sequence(scope.child(dice.mark())), sequence(scope.child(dice.mark())));
            default -> call(scope);
        };
    }

    /** A proc's catch calls only as a {@link #retry}, since it is open which other calls count as one. */
    Node call(Scope scope) {
        return scope.is(CATCH) && !proc.isEmpty() ? dice.log(scope) : call(scope, "P" + dice.below(PROCS));
    }

    /** For the end of a catch; outside a proc it is a plain call. */
    Node retry(Scope scope) {
        return proc.isEmpty() ? call(scope) : call(scope, proc);
    }

    private Node call(Scope scope, String callee) {
        Term fuel = proc.isEmpty() ? Term.of(1 + dice.below(3)) : FUEL.minus(Term.of(1));
        return new Node.Call(callee, List.of(scope.unique(dice.mark()), dice.number(scope), V, fuel));
    }

    private Node addToTotal(Scope scope) {
        Term place = dice.pick(dice.inOneDatabase(scope));
        Term key = V.modulo(Term.of(2));
        String total = dice.name();
        return new Node.Atomic(List.of(new Node.Probe(
                true,
                Template.of(total, place, Term.of("total"), key),
                Optional.empty(),
                List.of(Out.at(
                        place, Term.of("total"), key, Term.variable(total).plus(V))),
                List.of(Out.at(place, Term.of("total"), key, V)))));
    }

    Node own(Scope scope, Term place) {
        return Out.at(place, Term.of("own"), scope.owner(), dice.chance(8) ? Term.of("no int") : dice.number(scope));
    }

    Template owned(Scope scope, String formal, Term place) {
        return dice.narrowed(Template.of(formal, place, Term.of("own"), scope.owner()), scope);
    }
}
