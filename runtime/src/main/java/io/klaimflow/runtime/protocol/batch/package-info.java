/** The data path: numbers and journals batches, applies each once, and retires them. It may use {@code source}, {@code restore}, and what those use. */
@NullMarked
package io.klaimflow.runtime.protocol.batch;

import org.jspecify.annotations.NullMarked;
