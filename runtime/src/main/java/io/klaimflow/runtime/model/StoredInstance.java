package io.klaimflow.runtime.model;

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
 */
public record StoredInstance(
        long id,
        @Nullable Parent parent,
        String text,
        int position,
        String bindings,
        Map<String, String> shared,
        InstanceState state) {
    public StoredInstance with(InstanceState newState) {
        return new StoredInstance(id, parent, text, position, bindings, shared, newState);
    }
}
