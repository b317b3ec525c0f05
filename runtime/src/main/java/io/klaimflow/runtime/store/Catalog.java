package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.SpaceColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a store keeps of each program and each space as a whole. Each store that a plan uses has its texts and plans, so that it can explain what it holds by itself. */
public interface Catalog {
    /** @param json as {@code PlanJson} writes it */
    record SavedPlan(String program, String id, String json) {}

    /** Adds the text unless the program has one with this id. */
    void saveText(String program, String id, String text);

    Optional<String> text(String program, String id);

    /** Adds or replaces the plan, and makes it its program's newest. */
    void savePlan(SavedPlan plan);

    /** Of all programs, newest first. */
    List<SavedPlan> plans();

    /** Removes the program's plans and texts other than these. */
    void keepOnly(String program, Set<String> planIds, Set<String> textIds);

    /** The ids of all texts that the program has run, also those that are gone. The latest is last. */
    List<String> versions(String program);

    void makeLatest(String program, String textId);

    /** The gaps that only this record shows, by their cause, and whether each has been accepted. */
    Map<String, Boolean> gaps(String program);

    void setGap(String program, String cause, boolean accepted);

    /** Those that files have given the space, if any. In a write, they stay locked until the transaction ends. */
    List<SpaceColumn> columns(Space space);

    /** Call it after {@link #columns} in the same transaction. */
    void setColumns(Space space, List<SpaceColumn> columns);

    /** Notes that a run has loaded this content into the space, and says whether that is new since the program last drained. */
    boolean markLoaded(String program, String space, String hash);

    void forgetLoads(String program);

    /** Removes every row of a program whose streams are gone, and gives the hash of a large value for each reference that its instances had to one. */
    List<String> remove(String program);

    /** The ids of the program's run-once processes that have been started. */
    Set<String> started(String program);

    /** Marks the process, and says whether this was the first time. Of two transactions that try, one is first. */
    boolean markStarted(String program, String process);

    /** How far the program has read a clock or topic, or where it has written marks, whatever its edits. In a write, the row stays locked until the transaction ends. */
    Optional<String> cursor(String program, String locality);

    /** Adds the cursor unless it is there. */
    void createCursor(String program, String locality, String position);

    void moveCursor(String program, String locality, String position);

    boolean isPaused(String program);

    /** Says whether that changed anything. */
    boolean setPaused(String program, boolean paused);

    /** The program's takeover ticket here, or 0. In a write, it stays locked until the transaction ends. */
    long ticket(String program);

    /** Call it after {@link #ticket} in the same transaction. */
    void setTicket(String program, long ticket);

    /** By store id: this store's own generation, and what it has noted of the program's other stores. */
    Map<String, Long> generations(String program);

    /** Leaves a higher one as it is. */
    void raiseGeneration(String program, String store, long generation);
}
