package io.klaimflow.console.view;

import static io.klaimflow.runtime.plan.Flow.Kind;
import static io.klaimflow.runtime.plan.Stage.Action;

import io.klaimflow.runtime.admin.Liveness;
import io.klaimflow.runtime.model.Count;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the stores say of their spaces and programs. Each part is read at a moment of its own.
 * @param ageMillis how long ago the reading began
 *
 * @param sites the default first
 * @param problems why parts could not be read
 * @param unseen the addresses of stores that a program uses, and that the console was not given
 */
public record Overview(
        long atMillis,
        long ageMillis,
        List<Site> sites,
        List<Space> spaces,
        List<Program> programs,
        List<String> problems,
        List<String> unseen) {
    Overview askedAt(long nowMillis) {
        return new Overview(atMillis, nowMillis - atMillis, sites, spaces, programs, problems, unseen);
    }

    /** @param present whether it has a store that answers */
    public record Site(String name, String address, boolean present) {}

    /** @param oldestMillis its oldest tuple has been there for at least this long
     * @param unmatched how many of its tuples no program can match, if it has a trigger
     */
    public record Space(String name, String site, Count tuples, long oldestMillis, long unmatched) {}

    /** @param state null if its default store cannot be read
     * @param reason why it is stuck or stopped, if that is known
     * @param hasWork whether a run would be moving now
     * @param isStalled whether it runs, and has work that has not moved for a long time
     * @param servicesDown the last failure of each
     * @param blockedKeys how many are held by dead letters
     *
     * @param text the id of its newest text
     * @param stillMillis the longest that one of its flows has had work without moving
     * @param waitingByLine of the newest text's own file
     * @param deadByLine likewise
     */
    public record Program(
            String name,
            String text,
            Liveness.@Nullable State state,
            @Nullable String reason,
            boolean hasWork,
            boolean isStalled,
            long stillMillis,
            Map<String, String> servicesDown,
            long blockedKeys,
            long waiting,
            long calling,
            long held,
            long dead,
            Map<Integer, Long> waitingByLine,
            Map<Integer, Long> deadByLine,
            List<Flow> flows) {}

    /**
     * @param handled the tuples and instances that a program's sources have taken so far
     * @param backlog those that they have before them
     */
    public record Sample(long atMillis, long handled, long backlog) {}

    public record Flow(String id, Kind kind, @Nullable String locality, List<Stage> stages) {}

    /**
     * @param backlog tuples for a source, and batches for a later stage; null if the stores cannot tell
     * @param totals by the names in {@code Meters}
     * @param progress of each lane
     */
    public record Stage(
            String id,
            String site,
            String guarantee,
            boolean source,
            boolean general,
            List<Action> actions,

            @Nullable Count backlog,
            Map<String, Long> totals,
            List<Progress> progress) {
        public long total(String meter) {
            return totals.getOrDefault(meter, 0L);
        }
    }

    /** The stage has done {@code done} tuples of batch {@code txid}. */
    public record Progress(int lane, long txid, int done) {}
}
