package io.klaimflow.system.reference;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/** The instances that are paused, and what ends their pauses: a match first, then a cancellation, then their timer. */
final class Pauses {
    record Paused(Instance instance, Wait at) {}

    private final Localities localities;
    private final Blocks blocks;
    private final Races races;
    private final Listing listing;
    private final Consumer<Instance> newTurn;

    /** Oldest first. */
    private final List<Paused> paused = new ArrayList<>();

    Pauses(Localities localities, Blocks blocks, Races races, Listing listing, Consumer<Instance> newTurn) {
        this.localities = localities;
        this.blocks = blocks;
        this.races = races;
        this.listing = listing;
        this.newTurn = newTurn;
    }

    List<Paused> all() {
        return paused;
    }

    /** Says whether the instance goes on in its turn. */
    boolean arrive(Instance instance, Wait wait) {
        // Whether it finds such a tuple at once is chance, so it is treated as if it did not.
        if (!wait.isShared() && takeMatch(instance, wait)) {
            return true;
        } else if (wait.neverPauses()) {
            enter(instance, wait, wait.expired());
            return true;
        }
        Optional<Frame> now = blocks.canceller(instance, false);
        Optional<Frame> soon = blocks.canceller(instance, true);
        races.reportIf(soon.isPresent() && wait.isShared(), "a cancellation competes with another instance's tuple");
        if (!now.equals(soon)) {
            long due = instance.frame.cancellers().stream()
                    .filter(Frame::expiresSoon)
                    .count();
            races.reportIf(now.isPresent() || due > 1 || wait.endsByItself(), "a deadline competes with a timer");
        }
        if (now.isPresent()) {
            strike(instance, now.get());
        } else {
            paused.add(new Paused(instance, wait));
        }
        return false;
    }

    /** Ends one pause, and says whether there was one to end. */
    boolean wakeOne(Random schedule) {
        List<Paused> movable = paused.stream().filter(this::canMove).toList();
        if (movable.isEmpty()) {
            return false;
        }
        Paused any = movable.get(schedule.nextInt(movable.size()));
        Paused next = hasMatch(any)
                ? movable.stream()
                        .filter(rival -> rival.at.node().equals(any.at.node()) && hasMatch(rival))
                        .findFirst()
                        .orElseThrow()
                : any;
        paused.remove(next);
        wake(next.instance, next.at, hasMatch(next));
        return true;
    }

    private void wake(Instance instance, Wait wait, boolean hasMatch) {
        Optional<Frame> canceller = blocks.canceller(instance, true);
        races.reportIf(
                canceller.isPresent() && (wait.isShared() || wait.endsByItself()),
                "a cancellation competes with the end of a pause");
        if (!hasMatch && canceller.isPresent()) {
            Frame attempt = canceller.get();
            if (attempt.cause == null || attempt.hasExpired || blocks.isDue(attempt) || attempt.expiresSoon()) {
                races.struckAtRest(attempt);
            }
            // A sibling's error comes at some moment in the run, and a deadline inside may have struck before it.
            races.reportIf(
                    attempt.cause != null
                            && !attempt.hasExpired
                            && instance.frame.cancellers().stream()
                                    .takeWhile(inner -> inner != attempt)
                                    .anyMatch(inner -> blocks.isDue(inner) || inner.expiresSoon()),
                    "an error competes with a deadline");
            strike(instance, attempt);
            return;
        }
        races.turn(instance.frame);
        try {
            if (!takeMatch(instance, wait)) {
                enter(instance, wait, wait.expired());
            }
            newTurn.accept(instance);
        } catch (Term.Wrong wrong) {
            int line = listing.lineOf(wrong.origin(wait.node()));
            blocks.fail(instance, Trouble.error(line, false), line).ifPresent(newTurn);
        }
    }

    private void strike(Instance instance, Frame attempt) {
        races.turn(instance.frame, attempt);
        blocks.strike(instance, attempt).ifPresent(newTurn);
    }

    private boolean canMove(Paused one) {
        return one.at.endsByItself()
                || hasMatch(one)
                || blocks.canceller(one.instance, true).isPresent();
    }

    /** A tuple that makes its condition fail ends the pause too. */
    private boolean hasMatch(Paused one) {
        try {
            return one.at.matches().stream().anyMatch(branch -> localities
                    .oldest(branch.await().template(), one.instance.bindings)
                    .isPresent());
        } catch (Term.Wrong wrong) {
            return true;
        }
    }

    private static void enter(Instance instance, Wait wait, List<Node> branch) {
        if (wait.node() instanceof Node.Select) {
            instance.frame.joins = Node.joins(branch);
        }
        instance.push(branch);
    }

    private boolean takeMatch(Instance instance, Wait wait) {
        for (Wait.Branch branch : wait.matches()) {
            Node.Template template = branch.await().template();
            Optional<Localities.Row> match =
                    Term.Wrong.inBranch(branch.await(), () -> localities.oldest(template, instance.bindings));
            if (match.isPresent()) {
                if (branch.await().takes()) {
                    localities.remove(List.of(match.get()), template, instance.bindings);
                }
                instance.bindings.putAll(Localities.bound(match.get(), template));
                enter(instance, wait, branch.then());
                return true;
            }
        }
        return false;
    }
}
