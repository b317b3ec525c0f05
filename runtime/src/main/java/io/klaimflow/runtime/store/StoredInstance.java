package io.klaimflow.runtime.store;

import org.jspecify.annotations.Nullable;

/**
 * An instance at rest.
 *
 * @param text the id of its program's text in the {@link Catalog}
 * @param position where in that text it goes on
 * @param bindings a JSON object
 * @param carried a JSON array of what the step has evaluated already: an {@code out}'s fields, a waiting template's
 *     actual fields, or the elements that an {@code each} has left
 */
public record StoredInstance(
        String text,
        int position,
        String bindings,
        @Nullable String carried) {}
