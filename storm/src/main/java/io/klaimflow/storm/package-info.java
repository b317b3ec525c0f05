/** The engine that carries batches through an Apache Storm topology. */
@NullMarked
package io.klaimflow.storm;

import org.jspecify.annotations.NullMarked;
