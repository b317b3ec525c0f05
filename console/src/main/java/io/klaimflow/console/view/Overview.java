package io.klaimflow.console.view;

import static io.klaimflow.runtime.plan.Flow.Kind;
import static io.klaimflow.runtime.plan.Stage.Action;

import io.klaimflow.runtime.model.Count;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the stores say of their spaces and programs. Each part is read at a moment of its own.
 *
 * @param sites the default first
 * @param problems why parts could not be read
 * @param unseen the addresses of stores that a program uses, and that the console was not given
 */
public record Overview(
        long atMillis,
        List<Site> sites,
        List<Space> spaces,
        List<Program> programs,
        List<String> problems,
        List<String> unseen) {
    /** @param present whether it has a store that answers */
    public record Site(String name, String address, boolean present) {}

    /** @param oldestMillis its oldest tuple has been there for at least this long
     * @param unmatched how many of its tuples no program can match, if it has a trigger
     */
    public record Space(String name, String site, Count tuples, long oldestMillis, long unmatched) {}

    public enum State {
        /** No work is due, whether or not a run is there to do any. */
        IDLE,
        BUSY,
        /** Work is due, and has not moved for a long time. */
        STALLED,
        PAUSED
    }

    /**
     * @param text the id of its newest text
     * @param stillMillis the longest that one of its flows has had work without moving
     * @param waitingByLine of the newest text's own file
     * @param deadByLine likewise
     */
    public record Program(
            String name,
            String text,
            State state,
            long stillMillis,
            long waiting,
            long dead,
            Map<Integer, Long> waitingByLine,
            Map<Integer, Long> deadByLine,
            List<Flow> flows) {}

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
            List<Link> links,
            @Nullable Count backlog,
            Map<String, Long> totals,
            List<Progress> progress) {
        public long total(String meter) {
            return totals.getOrDefault(meter, 0L);
        }
    }

    /**
     * What a stage does to a locality.
     *
     * @param verb {@code in}, {@code read} or {@code out}
     * @param kind as it is declared, or {@code variable} if the place is one
     * @param site null unless it is in a database
     */
    public record Link(
            String verb,
            String locality,
            String kind,
            @Nullable String site) {}

    /** The stage has done {@code done} tuples of batch {@code txid}. */
    public record Progress(int lane, long txid, int done) {}
}
