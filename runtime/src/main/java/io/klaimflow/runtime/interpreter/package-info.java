/** Gives instances their turns inside one transaction, against caches that are written at its end. It may use {@code transaction}, and what that uses. */
@NullMarked
package io.klaimflow.runtime.interpreter;

import org.jspecify.annotations.NullMarked;
