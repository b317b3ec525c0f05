/**
 * Klaimflow inside a Java program. Start at {@link io.klaimflow.api.Klaimflow}.
 *
 * <p>This package is the whole public API: every other one is internal, and may change in any release. Every object here is
 * safe for many threads, except a builder. Of the interfaces only {@link io.klaimflow.api.Service} is for you to implement;
 * the others may gain methods. Nothing is null unless it is marked {@code Nullable}.
 *
 * <p>It may use {@code internal}, which implements it.
 */
@NullMarked
package io.klaimflow.api;

import org.jspecify.annotations.NullMarked;
