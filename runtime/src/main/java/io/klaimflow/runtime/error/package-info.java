/** Why a run refuses to start or cannot go on. It may use no other package. */
@NullMarked
package io.klaimflow.runtime.error;

import org.jspecify.annotations.NullMarked;
