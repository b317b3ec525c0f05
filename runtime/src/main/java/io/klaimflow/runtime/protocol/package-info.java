/** The exactly-once protocol: numbering, journalling, fencing and retiring batches. */
@NullMarked
package io.klaimflow.runtime.protocol;

import org.jspecify.annotations.NullMarked;
