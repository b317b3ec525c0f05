package io.klaimflow.runtime.model;

import io.klaimflow.runtime.event.HistoryRef;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An instance at rest.
 *
 * @param id stays the same for as long as the instance lives
 * @param parent null unless it holds a key, or a block waits for it
 * @param text the id of its program's text in the {@code Catalog}
 * @param position where in that text it goes on
 * @param bindings a JSON object of the small ones
 * @param shared the hashes of the large ones, by name. Each counts as one reference in the store's {@code LargeValues}.
 * @param history null if none is recorded for it
 * @param retries how often it has been retried as a dead letter at this step
 */
public record StoredInstance(
        long id,
        @Nullable Parent parent,
        String text,
        int position,
        String bindings,
        Map<String, String> shared,
        InstanceState state,
        @Nullable HistoryRef history,
        int retries) {
    public StoredInstance with(InstanceState newState) {
        return new StoredInstance(id, parent, text, position, bindings, shared, newState, history, retries);
    }

    public StoredInstance with(@Nullable HistoryRef newHistory, int newRetries) {
        return new StoredInstance(id, parent, text, position, bindings, shared, state, newHistory, newRetries);
    }
}
