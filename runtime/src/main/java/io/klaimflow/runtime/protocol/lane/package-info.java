/** A lane of a plan that is in force, and what all of a run's lanes share. It may use {@code trace}, and what that uses. */
@NullMarked
package io.klaimflow.runtime.protocol.lane;

import org.jspecify.annotations.NullMarked;
