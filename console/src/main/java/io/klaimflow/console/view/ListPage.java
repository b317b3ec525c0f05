package io.klaimflow.console.view;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of a list. It may be short or empty though more follows, since no request searches for long.
 *
 * @param next the {@code after} that asks for what follows; null at the end
 */
public record ListPage<T>(List<T> items, @Nullable String next) {}
