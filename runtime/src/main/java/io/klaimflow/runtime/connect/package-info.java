/** What the runtime asks of the sites that are not databases. */
@NullMarked
package io.klaimflow.runtime.connect;

import org.jspecify.annotations.NullMarked;
