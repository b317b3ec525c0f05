/** Services over HTTP, on the JDK's client. */
@NullMarked
package io.klaimflow.connectors.http;

import org.jspecify.annotations.NullMarked;
