package io.klaimflow.system.reference;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Notices when the language leaves a result open, so that the program is not used. That is mostly where a cancellation
 * competes with other turns inside its {@code try}. In doubt it reports a race.
 */
final class Races {
    /** What has happened inside a block since the last input. */
    private static final class Activity {
        /** That may have come in another order. */
        int turns;

        boolean startedChildren;
        boolean failed;

        /** A cancellation found an instance paused, and so could have come before any of the turns. */
        boolean struckAtRest;
    }

    private final Map<Frame, Activity> activities = new HashMap<>();
    private String first;

    Optional<String> first() {
        return Optional.ofNullable(first);
    }

    void reportIf(boolean isOpen, String race) {
        if (isOpen && first == null) {
            first = race;
        }
    }

    /** All has come to rest, so what follows competes with nothing before it. */
    void forget() {
        activities.clear();
    }

    /** An instance in this frame goes on in a new turn. */
    void turn(Frame frame) {
        turn(frame, null);
    }

    /** @param undone a cancelled block whose instance this is. Up to there, the ways out do not compete. */
    void turn(Frame frame, Frame undone) {
        boolean hasRivals = false;
        Frame skipped = undone;
        for (Frame around : frame.outwards()) {
            hasRivals |= around.hasForked;
            if (skipped == null) {
                Activity activity = of(around);
                activity.turns = hasRivals ? activity.turns + 1 : 1;
                check(around);
                skipped = around.isUndoing() ? around.owner.frame.leftFor : null;
            } else if (skipped == around) {
                skipped = null;
            }
        }
    }

    /** @param turns how many the children may take without a pause: one for {@code each}, and two for {@code |} */
    void children(Frame frame, int turns) {
        for (Frame around : frame.outwards()) {
            if (around.isUndoing()) {
                return;
            }
            Activity activity = of(around);
            activity.startedChildren = true;
            activity.turns = Math.max(activity.turns, 1) + turns - 1;
            check(around);
        }
    }

    /** @param hasRivals whether there may be other instances in the block */
    void cancelled(Frame attempt, boolean byFailure, boolean hasRivals) {
        of(attempt).failed = byFailure;
        if (hasRivals) {
            check(attempt);
        }
    }

    void struckAtRest(Frame attempt) {
        of(attempt).struckAtRest = true;
        check(attempt);
    }

    private void check(Frame frame) {
        Activity activity = of(frame);
        reportIf(
                frame.cause != null
                        && activity.turns + (activity.struckAtRest ? 1 : 0) > 1
                        && (activity.startedChildren || activity.failed),
                "a cancellation competes with other turns");
    }

    private Activity of(Frame frame) {
        return activities.computeIfAbsent(frame, unused -> new Activity());
    }
}
