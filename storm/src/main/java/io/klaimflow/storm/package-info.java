/**
 * Runs a plan as an Apache Storm topology, in an embedded cluster or a remote one, where it also upgrades and stops it.
 * It may use the runtime, and is the only package that uses Storm.
 */
@NullMarked
package io.klaimflow.storm;

import org.jspecify.annotations.NullMarked;
