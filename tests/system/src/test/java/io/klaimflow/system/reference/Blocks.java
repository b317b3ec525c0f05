package io.klaimflow.system.reference;

import java.util.List;
import java.util.Optional;

/** How instances leave their blocks: at the end, by an error or by a cancellation. Each way gives the instance that goes on, if any. */
final class Blocks {
    /** Told of an instance that stays where it failed. */
    interface DeadLetters {
        void add(Instance instance, int line);
    }

    private final Localities localities;
    private final Races races;
    private final DeadLetters dead;

    Blocks(Localities localities, Races races, DeadLetters dead) {
        this.localities = localities;
        this.races = races;
        this.dead = dead;
    }

    Optional<Instance> end(Instance instance) {
        Frame frame = instance.frame;
        Instance owner = frame.owner;
        if (--frame.live > 0 || owner == null) {
            return Optional.empty();
        } else if (frame.isUndoing()) {
            return end(owner);
        } else if (frame.leftFor == null) {
            if (!frame.joins) {
                owner.bindings = instance.bindings;
            }
            return Optional.of(owner);
        } else if (frame.kind != Frame.Kind.TRY) {
            return leave(owner, frame.leftFor);
        }
        Frame handler = new Frame(Frame.Kind.CATCH, owner, Node.joins(frame.attempt.handler()));
        Instance catcher = owner.inside(handler, frame.attempt.handler());
        if (frame.leftFor != frame) {
            handler.causeInside = frame.leftFor.causeInside;
            markLeft(owner.frame, frame.leftFor);
        }
        catcher.bindings.put(frame.attempt.error(), handler.isUndoing() ? handler.causeInside : frame.cause);
        return Optional.of(catcher);
    }

    /** Ends the instance, and with it each block up to the target as soon as that is empty. */
    Optional<Instance> leave(Instance instance, Frame target) {
        markLeft(instance.frame, target);
        return end(instance);
    }

    private void markLeft(Frame frame, Frame target) {
        races.reportIf(frame.leftFor != null && frame.leftFor != target, "two cancellations pass through one block");
        frame.leftFor = target;
    }

    Optional<Instance> fail(Instance instance, Trouble trouble, int line) {
        Instance failed = instance;
        boolean hasRivals = false;
        boolean hasRivalsInCatch = false;
        for (Frame frame : instance.frame.outwards()) {
            hasRivals |= frame.hasForked;
            hasRivalsInCatch |= hasRivals && frame.kind == Frame.Kind.CATCH;
            if (frame.kind == Frame.Kind.ATOMIC) {
                frame.undo.run();
                failed = frame.owner;
            } else if (frame.kind == Frame.Kind.TRY) {
                races.reportIf(frame.cause != null, "an error in a block that is cancelled already");
                races.reportIf(hasRivalsInCatch, "an error beside other instances of its catch");
                frame.cause = trouble;
                frame.causeInside = Trouble.cancelled(List.of());
                races.cancelled(frame, true, hasRivals);
                return leave(failed, frame);
            } else if (frame.isUndoing()) {
                if (!trouble.equals(frame.causeInside)) {
                    break;
                }
                races.reportIf(hasRivals, "a catch is ended beside other instances of it");
                return leave(failed, frame);
            }
        }
        dead.add(failed, line);
        return Optional.empty();
    }

    void startChildren(Instance instance, int turnsTaken) {
        races.reportIf(cancelled(instance).isPresent(), "children are started in a block that is cancelled already");
        races.children(instance.frame, turnsTaken);
        instance.frame.hasForked = true;
    }

    /** The outermost {@code try} that has been cancelled and reaches the instance. */
    static Optional<Frame> cancelled(Instance instance) {
        return instance.frame.cancellers().stream()
                .filter(frame -> frame.cause != null)
                .reduce((inner, outer) -> outer);
    }

    /** The outermost {@code try} that would cancel the instance at a pause. Time that is short counts only for one at rest. */
    Optional<Frame> canceller(Instance instance, boolean atRest) {
        return instance.frame.cancellers().stream()
                .filter(frame -> frame.cause != null || isDue(frame) || (atRest && frame.expiresSoon()))
                .reduce((inner, outer) -> outer);
    }

    boolean isDue(Frame attempt) {
        return attempt.withinMillis <= 0 || untilMatch(attempt).isPresent();
    }

    Optional<Instance> strike(Instance instance, Frame attempt) {
        if (attempt.cause == null) {
            Optional<Localities.Row> match = untilMatch(attempt);
            attempt.attempt
                    .until()
                    .filter(Node.Await::takes)
                    .ifPresent(until ->
                            localities.remove(match.stream().toList(), until.template(), attempt.owner.bindings));
            attempt.cause = match.map(row -> Trouble.cancelled(row.fields())).orElse(Trouble.TIMEOUT);
            attempt.causeInside = attempt.cause;
            attempt.hasExpired = true;
            List<Frame> around = instance.frame.outwards();
            races.cancelled(
                    attempt,
                    false,
                    around.subList(0, around.indexOf(attempt) + 1).stream().anyMatch(frame -> frame.hasForked));
        }
        return leave(instance, attempt);
    }

    private Optional<Localities.Row> untilMatch(Frame attempt) {
        return attempt.attempt.until().flatMap(until -> localities.oldest(until.template(), attempt.owner.bindings));
    }
}
