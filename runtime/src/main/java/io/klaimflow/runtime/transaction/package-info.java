/** One transaction's view of a store: caches that are written at its end, and its budget. It may use {@code plan}, and what that uses. */
@NullMarked
package io.klaimflow.runtime.transaction;

import org.jspecify.annotations.NullMarked;
