/** Finds stores that were restored or replaced: a snapshot, the findings that follow from it, and their remedies. It may use {@code lane}, and what that uses. */
@NullMarked
package io.klaimflow.runtime.protocol.restore;

import org.jspecify.annotations.NullMarked;
