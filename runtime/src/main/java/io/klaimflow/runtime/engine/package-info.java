/** What an engine does: it carries batches from stage to stage, and says which got through. It may use {@code plan}, and what that uses. */
@NullMarked
package io.klaimflow.runtime.engine;

import org.jspecify.annotations.NullMarked;
