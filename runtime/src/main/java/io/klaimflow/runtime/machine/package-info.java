/** The interpreter: it runs a set of instances inside one transaction, for as long as they stay in one stage. */
@NullMarked
package io.klaimflow.runtime.machine;

import org.jspecify.annotations.NullMarked;
