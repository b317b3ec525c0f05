/** Records, indexes, reads and prunes the histories of instances. */
@NullMarked
package io.klaimflow.runtime.history;

import org.jspecify.annotations.NullMarked;
