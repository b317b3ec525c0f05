package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.runtime.model.Guarantee;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of actions on one site, which commit together with their progress.
 *
 * @param id stable, and unique in the plan
 * @param actions those of the plan's newest text that this stage runs. Other stages on its site may run some of them too.
 * @param general whether it also runs any action on its site, of any text, that no stage of its flow lists
 * @param topic if not null, its only actions are {@code out}s to this locality, and its site just keeps its progress
 */
public record Stage(
        String id,
        String site,
        Guarantee guarantee,
        List<Action> actions,
        boolean general,
        @Nullable String topic) {
    /**
     * An action on a locality, or an {@code atomic} block.
     *
     * @param file null unless it is imported
     */
    public record Action(int position, @Nullable String file, int line, String source) {
        public SourceLine sourceLine() {
            return new SourceLine(file, line);
        }
    }

    /** Whether it can run any number of actions in one transaction with its progress. */
    public boolean isTransactional() {
        return guarantee == Guarantee.EXACTLY_ONCE && topic == null;
    }

    public List<Integer> lines() {
        return actions.stream().map(Action::line).distinct().sorted().toList();
    }
}
