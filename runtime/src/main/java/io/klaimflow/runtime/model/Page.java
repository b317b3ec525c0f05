package io.klaimflow.runtime.model;

import java.util.List;

/**
 * The answer to a {@link Seek}, oldest first.
 *
 * @param lastId the {@code afterId} that asks for the next page
 * @param more whether a next page may hold something. It can be true of a short or empty page.
 */
public record Page<T>(List<T> rows, long lastId, boolean more) {}
