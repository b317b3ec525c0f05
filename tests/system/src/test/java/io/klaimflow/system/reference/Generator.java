package io.klaimflow.system.reference;

import io.klaimflow.system.reference.Node.Formal;
import io.klaimflow.system.reference.Node.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;

/**
 * Makes random programs whose outcome does not depend on the order in which instances run. A tuple's first field says
 * how it may be used:
 *
 * <ul>
 *   <li>{@code log}: nothing looks for it.
 *   <li>{@code own}: only the instance named in it touches it, in any way.
 *   <li>{@code msg}: its channel has one receiver, which waits, and either one sender or a receiver that only adds up.
 *   <li>{@code fact}: there is at most one for a key, and it is only waited for and read.
 *   <li>{@code count}: there is at most one, which is taken, added to and put back.
 *   <li>{@code total}: it is added to or created, in {@code atomic}.
 *   <li>{@code job}: one trigger takes it. Triggers feed only later triggers, so the work ends.
 * </ul>
 */
final class Generator {
    static final List<String> LOCALITIES = List.of("a", "b", "c", "d");

    /** One {@code atomic} block may use these together, so they must be in one database. */
    static final List<String> NEIGHBOURS = List.of("a", "b");

    /** Bound wherever an instance can wait or die: a key, and two numbers that are often bound again. */
    static final List<String> REGISTERS = List.of("k", "v", "w");

    static final int TRIGGERS = 3;
    static final int FACT_KEYS = 3;

    private static final int PROCS = 2;
    private static final int DEEPEST = 3;
    private static final Term V = Term.variable("v");
    private static final Term FUEL = Term.variable("fuel");
    private static final Term FOR_EVER = Term.of(Interpreter.FOR_EVER_MILLIS);

    private final Random random;
    private final List<String> sources = new ArrayList<>();
    private int marks;
    private int firstFedTrigger;
    private boolean inProc;

    Generator(Random random) {
        this.random = random;
        for (int i = 0; i < TRIGGERS; i++) {
            sources.add(pick(LOCALITIES));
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
        processes.add(process(new Node.Let("k", Term.of("once")), new Node.Let("v", small())));

        firstFedTrigger = TRIGGERS;
        inProc = true;
        Map<String, Model.Proc> procs = new TreeMap<>();
        for (int i = 0; i < PROCS; i++) {
            Scope scope = chance(3) ? Scope.initial().withPlace(Term.SELF) : Scope.initial();
            Node body = new Node.If(FUEL.below(Term.of(1)), List.of(log(scope)), sequence(scope.branch()));
            procs.put("P" + i, new Model.Proc(List.of("k", "v", "w", "fuel"), List.of(body)));
        }
        return new Model(LOCALITIES, procs, processes);
    }

    private List<Node> process(Node... opening) {
        List<Node> nodes = new ArrayList<>(List.of(opening));
        nodes.add(new Node.Let("w", small()));
        nodes.addAll(sequence(Scope.initial()));
        return nodes;
    }

    private List<Node> sequence(Scope start) {
        List<Node> nodes = new ArrayList<>();
        Scope scope = start;
        for (int left = 1 + random.nextInt(Math.max(2, 6 - 2 * start.depth())); left > 0; left--) {
            if (scope.depth() < DEEPEST && chance(3)) {
                scope = addCompound(nodes, scope);
            } else if (scope.kind() != Scope.Kind.ATOMIC && chance(3)) {
                scope = addWait(nodes, scope);
            } else {
                scope = addSimple(nodes, scope);
            }
        }
        nodes.add(scope.depth() < DEEPEST && chance(2) ? ending(scope) : log(scope));
        return nodes;
    }

    private Scope addSimple(List<Node> nodes, Scope scope) {
        switch (random.nextInt(9)) {
            case 0, 1 -> nodes.add(own(scope, place(scope)));
            case 2, 3 -> nodes.add(new Node.Let(register(), number(scope)));
            case 4 -> {
                Term place = place(scope);
                String all = name();
                nodes.add(own(scope, place));
                nodes.add(own(scope, place));
                nodes.add(new Node.Gather(random.nextBoolean(), owned(scope, all, place)));
                nodes.add(out(place(scope), Term.of("log"), scope.owner(), Term.variable(all)));
                return scope.withNumber(Term.variable(all).length());
            }
            case 5 -> nodes.add(addToTotal(scope));
            case 6 -> {
                if (scope.kind() != Scope.Kind.ATOMIC) {
                    String name = name();
                    nodes.add(random.nextBoolean() ? new Node.NewSpace(name) : new Node.Let(name, somePlace(scope)));
                    return scope.withPlace(Term.variable(name));
                }
            }
            case 7 -> {
                if (scope.kind() != Scope.Kind.ATOMIC && firstFedTrigger < TRIGGERS) {
                    int trigger = random.nextInt(firstFedTrigger, TRIGGERS);
                    Term source = Term.locality(sourceOf(trigger));
                    nodes.add(out(source, Term.of("job"), Term.of(trigger), scope.unique(mark()), number(scope)));
                }
            }
            default -> nodes.add(log(scope));
        }
        return scope;
    }

    private Scope addWait(List<Node> nodes, Scope scope) {
        Term place = place(scope);
        switch (random.nextInt(7)) {
            case 0 -> nodes.add(new Node.Sleep(chance(8) ? sometimes(scope, FOR_EVER, Term.of(0)) : moment(scope)));
            case 1 -> {
                nodes.add(own(scope, place));
                nodes.add(new Node.Await(random.nextBoolean(), owned(scope, register(), place)));
            }
            case 2 -> {
                Term key = number(scope).modulo(Term.of(FACT_KEYS));
                nodes.add(await(false, template(register(), place, Term.of("fact"), key), scope));
            }
            case 3 -> {
                String count = name();
                nodes.add(new Node.Await(true, template(count, place, Term.of("count"))));
                nodes.add(out(place, Term.of("count"), Term.variable(count).plus(V)));
            }
            case 4 -> addFanIn(nodes, scope);
            default -> {
                return addRendezvous(nodes, scope);
            }
        }
        return scope;
    }

    /** A child does some work, and sends a number or a fresh space of its own. */
    private Scope addRendezvous(List<Node> nodes, Scope scope) {
        Term meeting = meetingPlace(nodes, scope);
        Term channel = scope.unique(mark());
        Scope child = evaluated(scope);
        List<Node> sender = new ArrayList<>();
        if (scope.depth() < DEEPEST) {
            sender.add(new Node.Block(sequence(child.block())));
        }
        boolean sendsSpace = chance(3);
        String received = sendsSpace ? name() : register();
        if (sendsSpace) {
            String fresh = name();
            sender.add(new Node.NewSpace(fresh));
            sender.add(out(Term.variable(fresh), Term.of("own"), scope.owner(), V));
            sender.add(out(meeting, Term.of("msg"), channel, Term.variable(fresh)));
        } else {
            sender.add(out(meeting, Term.of("msg"), channel, number(child)));
            sender.add(out(meeting, Term.of("msg"), channel, number(child)));
        }
        nodes.add(new Node.Eval(sender, place(scope)));
        if (!sendsSpace) {
            nodes.add(await(random.nextBoolean(), template(received, meeting, Term.of("msg"), channel), scope));
            return scope;
        }
        Term space = Term.variable(received);
        nodes.add(new Node.Await(
                true, new Template(List.of(Term.of("msg"), channel), List.of(new Formal(received, false)), meeting)));
        nodes.add(new Node.Await(random.nextBoolean(), owned(scope, register(), space)));
        return scope.withPlace(space);
    }

    /** Children send a number each, and their parent adds those up. */
    private void addFanIn(List<Node> nodes, Scope scope) {
        Term meeting = meetingPlace(nodes, scope);
        Term channel = scope.unique(mark());
        Term turns = Term.of(random.nextInt(1, 4)).range();
        String index = name();
        String part = name();
        Node send = out(meeting, Term.of("msg"), channel, number(scope).plus(Term.variable(index)));
        nodes.add(new Node.Eval(List.of(new Node.Each(index, turns), send), place(scope)));
        nodes.add(new Node.For(
                name(),
                turns,
                List.of(
                        new Node.Await(true, template(part, meeting, Term.of("msg"), channel)),
                        new Node.Let("v", V.plus(Term.variable(part))))));
    }

    /** A place that means the same to a child, as {@code self} does not. */
    private Term meetingPlace(List<Node> nodes, Scope scope) {
        Term place = place(scope);
        if (!place.equals(Term.SELF)) {
            return place;
        }
        String name = name();
        nodes.add(new Node.Let(name, place));
        return Term.variable(name);
    }

    private Scope addCompound(List<Node> nodes, Scope scope) {
        String name = name();
        switch (random.nextInt(7)) {
            case 0 -> nodes.add(new Node.Block(List.of(ending(scope.block()))));
            case 1 -> nodes.add(new Node.For(name, list(scope), sequence(scope.turn(Term.variable(name)))));
            case 2, 3 -> {
                List<Node> body = new ArrayList<>(List.of(new Node.Block(sequence(scope.block()))));
                body.add(new Node.Let(register(), risky(scope)));
                nodes.add(new Node.Try(body, name, sequence(scope.block().withNumber(Term.lineOf(name)))));
            }
            case 4 -> {
                Scope inside = scope.atomic(inOneDatabase(scope));
                nodes.add(new Node.Atomic(List.of(
                        new Node.Block(sequence(inside)),
                        new Node.Let(register(), chance(2) ? risky(scope) : number(scope)))));
            }
            case 5 -> nodes.add(new Node.Eval(sequence(evaluated(scope)), place(scope)));
            default -> {
                if (scope.kind() == Scope.Kind.PROCESS) {
                    nodes.add(new Node.Each(name, list(scope)));
                    return scope.child(Term.list(List.of(mark(), Term.variable(name))))
                            .withNumber(Term.variable(name));
                }
            }
        }
        return scope;
    }

    private Node ending(Scope scope) {
        return switch (random.nextInt(scope.kind() == Scope.Kind.PROCESS ? 6 : 3)) {
            case 0 -> new Node.If(test(scope), sequence(scope.branch()), sequence(scope.branch()));
            case 1, 2 -> {
                boolean waits = scope.kind() != Scope.Kind.ATOMIC && chance(2);
                yield new Node.Probe(
                        random.nextBoolean(),
                        owned(scope, chance(5) ? "_" : register(), place(scope)),
                        waits ? Optional.of(moment(scope)) : Optional.empty(),
                        sequence(scope.branch()),
                        sequence(scope.branch()));
            }
            case 3 -> new Node.Fork(sequence(scope.child(mark())), sequence(scope.child(mark())));
            default -> {
                Term fuel = inProc ? FUEL.minus(Term.of(1)) : Term.of(random.nextInt(1, 4));
                yield new Node.Call("P" + random.nextInt(PROCS), List.of(scope.unique(mark()), number(scope), V, fuel));
            }
        };
    }

    /** Waits for a tuple of another instance's, so with no time limit that a test reaches. */
    private Node await(boolean takes, Template template, Scope scope) {
        return chance(3)
                ? new Node.Block(
                        List.of(new Node.Probe(takes, template, Optional.of(FOR_EVER), List.of(), List.of(log(scope)))))
                : new Node.Await(takes, template);
    }

    private Node addToTotal(Scope scope) {
        List<Term> places = inOneDatabase(scope);
        Term place = pick(places);
        Term key = V.modulo(Term.of(2));
        String total = name();
        return new Node.Atomic(List.of(new Node.Probe(
                true,
                template(total, place, Term.of("total"), key),
                Optional.empty(),
                List.of(out(place, Term.of("total"), key, Term.variable(total).plus(V))),
                List.of(out(place, Term.of("total"), key, V)))));
    }

    private List<Term> inOneDatabase(Scope scope) {
        if (scope.kind() == Scope.Kind.ATOMIC) {
            return scope.places();
        }
        Term place = place(scope);
        return NEIGHBOURS.contains(place.text())
                ? NEIGHBOURS.stream().map(Term::locality).toList()
                : List.of(place);
    }

    private Scope evaluated(Scope scope) {
        return scope.child(mark()).withPlace(Term.SELF);
    }

    private Node log(Scope scope) {
        return out(place(scope), Term.of("log"), mark(), scope.owner(), V, number(scope));
    }

    private Node own(Scope scope, Term place) {
        return out(place, Term.of("own"), scope.owner(), chance(8) ? Term.of("no int") : number(scope));
    }

    private static Template owned(Scope scope, String formal, Term place) {
        return template(formal, place, Term.of("own"), scope.owner());
    }

    private static Template template(String formal, Term place, Term... actuals) {
        return new Template(List.of(actuals), List.of(new Formal(formal, !formal.equals("_"))), place);
    }

    private static Node out(Term place, Term... fields) {
        return new Node.Out(List.of(fields), place);
    }

    /** The latest place is the likeliest, so that a variable is used, and a probe finds what was put. */
    private Term place(Scope scope) {
        return chance(3) ? scope.places().get(scope.places().size() - 1) : pick(scope.places());
    }

    private Term somePlace(Scope scope) {
        return sometimes(scope, chance(4) ? Term.of("nowhere") : place(scope), place(scope));
    }

    private Term number(Scope scope) {
        Term number = pick(scope.numbers());
        return switch (random.nextInt(16)) {
            case 0 -> risky(scope);
            case 1, 2, 3 -> number.plus(pick(scope.numbers())).modulo(Term.of(101));
            case 4, 5, 6 -> number.times(small()).plus(small()).modulo(Term.of(97));
            case 7, 8, 9 -> number.plus(small());
            default -> number;
        };
    }

    /** A number for some instances, and an error for others. */
    private Term risky(Scope scope) {
        Term residue = pick(scope.numbers()).modulo(Term.of(3));
        return switch (random.nextInt(3)) {
            case 0 -> Term.of(7).modulo(residue);
            case 1 -> Term.list(List.of(small(), V)).at(residue);
            default -> sometimes(scope, Term.of("text"), V).plus(small());
        };
    }

    private Term list(Scope scope) {
        Term list = chance(2)
                ? number(scope).modulo(Term.of(4)).range()
                : Term.of(2).range();
        return chance(10) ? sometimes(scope, V, list) : list;
    }

    private Term moment(Scope scope) {
        Term millis = Term.of(random.nextInt(-1, 4));
        return chance(10) ? sometimes(scope, Term.of("soon"), millis) : millis;
    }

    private Term test(Scope scope) {
        return chance(2)
                ? number(scope).below(number(scope))
                : number(scope).modulo(Term.of(2)).is(Term.of(0));
    }

    private Term sometimes(Scope scope, Term rare, Term usual) {
        return pick(scope.numbers()).modulo(Term.of(3)).is(Term.of(1)).choose(rare, usual);
    }

    private String register() {
        return random.nextBoolean() ? "v" : "w";
    }

    private Term small() {
        return Term.of(random.nextInt(10));
    }

    private Term mark() {
        return Term.of("m" + ++marks);
    }

    private String name() {
        return "x" + ++marks;
    }

    private boolean chance(int oneIn) {
        return random.nextInt(oneIn) == 0;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
