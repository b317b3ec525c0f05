package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Count;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Limit;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tuples that tables' triggers and webhooks' listeners have written for programs. */
public interface Inboxes {
    /** How long the id of a delivery is remembered. */
    Duration IDS_KEPT = Duration.ofDays(7);

    /** @param isCaptured whether a {@link Capture} has been installed for it, and not removed */
    record Listed(Inbox inbox, boolean isCaptured) {}

    sealed interface Entry {}

    /**
     * @param columns for a change, the names of the fields after the first, with null for one that could not be read. It is empty if
     *     the fields are as the locality declares them.
     */
    record Tuple(List<Value> fields, List<Value> columns) implements Entry {}

    /** Something that is no tuple, as it came. */
    record Garbled(String input, String cause) implements Entry {}

    /**
     * @param id null if the sender gave none
     * @param tuple as JSON
     */
    record Delivery(@Nullable String id, String tuple) {}

    /** Of all programs, in the order of their names. */
    List<Listed> all();

    /** The methods from here on need an inbox that is there. */
    boolean isEmpty(Inbox inbox);

    Count size(Inbox inbox);

    /** Removes the oldest entries and gives them. One never comes before another that had committed when it was written. */
    List<Entry> claim(Inbox inbox, Limit limit);

    /** Adds those whose id has not been seen within {@link #IDS_KEPT}, in order, and gives them. */
    List<Delivery> add(Inbox inbox, List<Delivery> deliveries, long nowMillis);

    /** Empty if the capture is installed, enabled and made for the table as it is now. The inbox need not be there. */
    Optional<Capture.Fault> check(Capture capture);
}
