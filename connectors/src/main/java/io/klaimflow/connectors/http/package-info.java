/** Services over HTTP, on Apache HttpCore. It may use the package above it and the runtime. */
@NullMarked
package io.klaimflow.connectors.http;

import org.jspecify.annotations.NullMarked;
