package io.klaimflow.system.reference;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The language's meaning, as plainly as it can be put: spaces are lists, and an instance picked at random takes one
 * action. It has no clock. A wait of {@link #FOR_EVER_MILLIS} never ends by itself, and a shorter one ends at once.
 */
final class Interpreter {
    static final long FOR_EVER_MILLIS = 3_600_000;

    /** What an instance has yet to do. */
    private sealed interface Task {}

    private record Perform(Node node) implements Task {}

    private record Bind(String name, Object value) implements Task {}

    /** The end of a {@code try} block, with the bindings from before it. */
    private record Catch(Node.Try attempt, Map<String, Object> bindings) implements Task {}

    private record Instance(Deque<Task> tasks, Map<String, Object> bindings) {
        Instance(List<Node> sequence, Map<String, Object> bindings) {
            this(new ArrayDeque<>(), new HashMap<>(bindings));
            push(sequence);
        }

        void push(List<Node> sequence) {
            for (int i = sequence.size() - 1; i >= 0; i--) {
                tasks.push(new Perform(sequence.get(i)));
            }
        }

        void rebind(Map<String, Object> earlier) {
            bindings.clear();
            bindings.putAll(earlier);
        }
    }

    /** An error that no {@code try} of the instance, or of its {@code atomic} block, has caught. */
    private static final class Uncaught extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final int line;

        Uncaught(int line) {
            super(null, null, false, false);
            this.line = line;
        }
    }

    private final Model model;
    private final Listing listing;
    private final Random schedule;
    private final Map<String, List<List<Object>>> spaces = new HashMap<>();
    private final List<List<Node>> triggers = new ArrayList<>();
    private final List<Instance> ready = new ArrayList<>();
    private final List<Instance> waiting = new ArrayList<>();
    private final List<String> dead = new ArrayList<>();
    private int freshSpaces;

    Interpreter(Model model, Listing listing, Random schedule) {
        this.model = model;
        this.listing = listing;
        this.schedule = schedule;
        for (List<Node> process : model.processes()) {
            if (process.get(0) instanceof Node.Await await && await.takes()) {
                triggers.add(process);
            } else {
                ready.add(new Instance(process, Map.of()));
            }
        }
    }

    void put(String space, List<Object> tuple) {
        spaces.computeIfAbsent(space, name -> new ArrayList<>()).add(tuple);
    }

    /** Runs until nothing can move. The result is empty if that takes more steps. */
    Optional<Outcome> drain(int mostSteps) {
        for (int steps = 0; steps < mostSteps; steps++) {
            if (ready.isEmpty() || schedule.nextInt(4) == 0) {
                wake();
            }
            if (ready.isEmpty()) {
                return Optional.of(outcome());
            }
            Instance instance = ready.remove(schedule.nextInt(ready.size()));
            try {
                if (!instance.tasks.isEmpty()) {
                    step(instance);
                    (mustWait(instance) ? waiting : ready).add(instance);
                }
            } catch (Uncaught error) {
                dead.add(fact("dead", error.line, instance));
            }
        }
        return Optional.empty();
    }

    private void wake() {
        waiting.removeIf(instance -> !mustWait(instance) && ready.add(instance));
        for (List<Node> trigger : triggers) {
            Instance instance = new Instance(trigger, Map.of());
            if (!mustWait(instance)) {
                step(instance);
                ready.add(instance);
            }
        }
    }

    private boolean mustWait(Instance instance) {
        if (!(instance.tasks.peek() instanceof Perform next)) {
            return false;
        }
        Map<String, Object> bindings = instance.bindings;
        try {
            if (next.node instanceof Node.Await await) {
                return matches(await.template(), bindings).isEmpty();
            } else if (next.node instanceof Node.Probe probe) {
                return patience(probe, bindings) >= FOR_EVER_MILLIS
                        && matches(probe.template(), bindings).isEmpty();
            }
            return next.node instanceof Node.Sleep sleep && sleep.millis().number(bindings) >= FOR_EVER_MILLIS;
        } catch (Term.Wrong wrong) {
            return false;
        }
    }

    /** Takes one step, unless the instance must wait. */
    private void step(Instance instance) {
        if (mustWait(instance)) {
            return;
        }
        Task task = instance.tasks.pop();
        if (task instanceof Bind bind) {
            instance.bindings.put(bind.name, bind.value);
        } else if (task instanceof Perform perform) {
            try {
                perform(perform.node, instance);
            } catch (Term.Wrong wrong) {
                unwind(instance, listing.lineOf(perform.node));
            } catch (Uncaught inAtomic) {
                unwind(instance, inAtomic.line);
            }
        }
    }

    private static void unwind(Instance instance, int line) {
        while (!instance.tasks.isEmpty()) {
            if (instance.tasks.pop() instanceof Catch caught) {
                instance.rebind(caught.bindings);
                instance.bindings.put(caught.attempt.error(), (long) line);
                instance.push(caught.attempt.handler());
                return;
            }
        }
        throw new Uncaught(line);
    }

    private void perform(Node node, Instance instance) {
        Map<String, Object> bindings = instance.bindings;
        if (node instanceof Node.Out out) {
            put(space(out.place(), bindings), Term.values(out.fields(), bindings));
        } else if (node instanceof Node.Await await) {
            bindOldest(await.takes(), await.template(), bindings);
        } else if (node instanceof Node.Probe probe) {
            patience(probe, bindings);
            instance.push(bindOldest(probe.takes(), probe.template(), bindings) ? probe.then() : probe.otherwise());
        } else if (node instanceof Node.Gather gather) {
            gather(gather, bindings);
        } else if (node instanceof Node.Let let) {
            bindings.put(let.name(), let.value().in(bindings));
        } else if (node instanceof Node.NewSpace fresh) {
            bindings.put(fresh.name(), "~" + freshSpaces++);
        } else if (node instanceof Node.Sleep sleep) {
            sleep.millis().number(bindings);
        } else if (node instanceof Node.If choice) {
            instance.push(Term.as(Boolean.class, choice.test().in(bindings)) ? choice.then() : choice.otherwise());
        } else if (node instanceof Node.Block block) {
            instance.push(block.body());
        } else if (node instanceof Node.Try attempt) {
            instance.tasks.push(new Catch(attempt, Map.copyOf(bindings)));
            instance.push(attempt.body());
        } else if (node instanceof Node.For loop) {
            List<?> elements = Term.as(List.class, loop.list().in(bindings));
            for (int i = elements.size() - 1; i >= 0; i--) {
                instance.push(loop.body());
                instance.tasks.push(new Bind(loop.name(), elements.get(i)));
            }
        } else if (node instanceof Node.Atomic atomic) {
            atomically(atomic.body(), instance);
        } else {
            start(node, instance);
        }
    }

    /** The nodes that make new instances. */
    private void start(Node node, Instance parent) {
        Map<String, Object> bindings = parent.bindings;
        if (node instanceof Node.Eval eval) {
            Instance child = new Instance(eval.body(), bindings);
            child.bindings.put("self", space(eval.place(), bindings));
            ready.add(child);
        } else if (node instanceof Node.Each each) {
            for (Object element : Term.as(List.class, each.list().in(bindings))) {
                Instance child = new Instance(new ArrayDeque<>(parent.tasks), new HashMap<>(bindings));
                child.bindings.put(each.name(), element);
                ready.add(child);
            }
            parent.tasks.clear();
        } else if (node instanceof Node.Fork fork) {
            ready.add(new Instance(fork.left(), bindings));
            ready.add(new Instance(fork.right(), bindings));
        } else {
            Node.Call call = (Node.Call) node;
            Model.Proc proc = Objects.requireNonNull(model.procs().get(call.proc()));
            List<Object> arguments = Term.values(call.arguments(), bindings);
            bindings.keySet().retainAll(List.of("self"));
            for (int i = 0; i < arguments.size(); i++) {
                bindings.put(proc.parameters().get(i), arguments.get(i));
            }
            parent.push(proc.body());
        }
    }

    private void atomically(List<Node> body, Instance instance) {
        Map<String, List<List<Object>>> before = new HashMap<>();
        spaces.forEach((name, tuples) -> before.put(name, new ArrayList<>(tuples)));
        int readyBefore = ready.size();
        Instance inside = new Instance(body, instance.bindings);
        try {
            while (!inside.tasks.isEmpty()) {
                step(inside);
            }
        } catch (Uncaught error) {
            spaces.clear();
            spaces.putAll(before);
            ready.subList(readyBefore, ready.size()).clear();
            throw error;
        }
        instance.rebind(inside.bindings);
    }

    private boolean bindOldest(boolean takes, Node.Template template, Map<String, Object> bindings) {
        List<List<Object>> matches = matches(template, bindings);
        if (matches.isEmpty()) {
            return false;
        }
        List<Object> oldest = matches.get(0);
        if (takes) {
            tuples(template, bindings).remove(oldest);
        }
        for (int i = 0; i < template.formals().size(); i++) {
            bindings.put(
                    template.formals().get(i).name(),
                    oldest.get(template.actuals().size() + i));
        }
        return true;
    }

    private void gather(Node.Gather gather, Map<String, Object> bindings) {
        Node.Template template = gather.template();
        List<List<Object>> matches = matches(template, bindings);
        if (gather.takes()) {
            tuples(template, bindings).removeAll(matches);
        }
        for (int i = 0; i < template.formals().size(); i++) {
            int field = template.actuals().size() + i;
            bindings.put(
                    template.formals().get(i).name(),
                    matches.stream().map(tuple -> tuple.get(field)).toList());
        }
    }

    private List<List<Object>> matches(Node.Template template, Map<String, Object> bindings) {
        List<Object> key = Term.values(template.actuals(), bindings);
        List<Node.Formal> formals = template.formals();
        return tuples(template, bindings).stream()
                .filter(tuple -> tuple.size() == key.size() + formals.size()
                        && tuple.subList(0, key.size()).equals(key)
                        && IntStream.range(0, formals.size())
                                .allMatch(i -> !formals.get(i).onlyInt() || tuple.get(key.size() + i) instanceof Long))
                .toList();
    }

    private List<List<Object>> tuples(Node.Template template, Map<String, Object> bindings) {
        return spaces.computeIfAbsent(space(template.place(), bindings), name -> new ArrayList<>());
    }

    private String space(Term place, Map<String, Object> bindings) {
        String name = Term.as(String.class, place.in(bindings));
        if (!name.startsWith("~") && !model.localities().contains(name)) {
            throw new Term.Wrong();
        }
        return name;
    }

    private static long patience(Node.Probe probe, Map<String, Object> bindings) {
        return probe.within().map(within -> within.number(bindings)).orElse(0L);
    }

    private Outcome outcome() {
        List<String> facts = new ArrayList<>(dead);
        for (String space : model.localities()) {
            spaces.getOrDefault(space, List.of())
                    .forEach(tuple -> facts.add(Outcome.tuple(space, Outcome.json(tuple))));
        }
        for (Instance instance : waiting) {
            facts.add(fact("waits", listing.lineOf(((Perform) instance.tasks.element()).node), instance));
        }
        return new Outcome(facts);
    }

    private static String fact(String state, int line, Instance instance) {
        return Outcome.instance(state, line, name -> Outcome.json(Objects.requireNonNull(instance.bindings.get(name))));
    }
}
