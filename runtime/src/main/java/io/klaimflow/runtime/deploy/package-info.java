/** Bringing a plan into force: finishing what earlier plans left in flight, and opening the new one's streams. */
@NullMarked
package io.klaimflow.runtime.deploy;

import org.jspecify.annotations.NullMarked;
