/** Services over HTTP, on the JDK's client. It may use the package above it and the runtime. */
@NullMarked
package io.klaimflow.connectors.http;

import org.jspecify.annotations.NullMarked;
