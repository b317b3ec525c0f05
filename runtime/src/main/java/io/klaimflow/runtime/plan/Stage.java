package io.klaimflow.runtime.plan;

import java.util.List;

/**
 * A run of actions on one site, which commit together with their progress.
 *
 * @param id stable, and unique in the plan
 * @param actions those of the plan's newest text that are this stage's
 * @param general whether it also runs any action on its site, of any text, that no stage of its flow lists
 */
public record Stage(String id, String site, Guarantee guarantee, List<Action> actions, boolean general) {
    /** An action on a locality, or an {@code atomic} block. */
    public record Action(int position, int line, String source) {}

    public List<Integer> lines() {
        return actions.stream().map(Action::line).distinct().sorted().toList();
    }
}
