/** What the runtime needs of a database. Everything that outlives a process is kept through these interfaces. It may use {@code model}. */
@NullMarked
package io.klaimflow.runtime.store;

import org.jspecify.annotations.NullMarked;
