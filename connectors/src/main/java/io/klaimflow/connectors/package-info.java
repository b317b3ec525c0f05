/** What services of every kind share. It may use the runtime. */
@NullMarked
package io.klaimflow.connectors;

import org.jspecify.annotations.NullMarked;
