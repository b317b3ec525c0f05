/** The kinds of work that batches are made of. It may use {@code lane}, and what that uses. */
@NullMarked
package io.klaimflow.runtime.protocol.source;

import org.jspecify.annotations.NullMarked;
