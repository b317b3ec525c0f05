/** What a run tells its user, and the faults that the user asks it to inject. It may use {@code interpreter}, {@code engine}, {@code activity}, and what those use. */
@NullMarked
package io.klaimflow.runtime.protocol.trace;

import org.jspecify.annotations.NullMarked;
