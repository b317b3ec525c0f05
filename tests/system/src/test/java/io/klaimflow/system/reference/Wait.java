package io.klaimflow.system.reference;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * An action that may pause, as a choice among matches and one timer. There is no clock: a timer of
 * {@link #FOR_EVER_MILLIS} never ends, and a shorter one ends at any moment.
 *
 * @param matches in the order of their priority
 * @param expired what follows the timer
 */
record Wait(Node node, List<Branch> matches, long millis, List<Node> expired) {
    static final long FOR_EVER_MILLIS = 3_600_000;

    record Branch(Node.Await await, List<Node> then) {}

    static Wait of(Node node, Map<String, Object> bindings) {
        if (node instanceof Node.Probe probe) {
            Branch match = new Branch(new Node.Await(probe.takes(), probe.template()), probe.then());
            long millis = probe.within().map(within -> within.number(bindings)).orElse(0L);
            return new Wait(node, List.of(match), millis, probe.otherwise());
        }
        List<Branch> matches = new ArrayList<>();
        long shortest = FOR_EVER_MILLIS;
        List<Node> expired = List.of();
        for (List<Node> branch : node instanceof Node.Select select ? select.branches() : List.of(List.of(node))) {
            List<Node> then = branch.subList(1, branch.size());
            if (branch.get(0) instanceof Node.Await await) {
                // All the operands are evaluated before any branch is tried.
                Term.Wrong.inBranch(await, () -> Term.values(await.template().actuals(), bindings));
                Term.Wrong.inBranch(
                        await, () -> Localities.name(await.template().place(), bindings));
                matches.add(new Branch(await, then));
            } else {
                Node.Sleep sleep = (Node.Sleep) branch.get(0);
                long millis = Term.Wrong.inBranch(sleep, () -> sleep.millis().number(bindings));
                if (millis < shortest) {
                    shortest = millis;
                    expired = then;
                }
            }
        }
        return new Wait(node, matches, shortest, expired);
    }

    boolean neverPauses() {
        return node instanceof Node.Probe && millis <= 0;
    }

    boolean endsByItself() {
        return millis < FOR_EVER_MILLIS;
    }

    /** Whether it depends on other instances if this one pauses here. */
    boolean isShared() {
        return matches.stream()
                .map(branch -> branch.await.template())
                .anyMatch(template -> template.hasTag("msg") || template.hasTag("count"));
    }
}
