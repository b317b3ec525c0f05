/** What services of every kind share. */
@NullMarked
package io.klaimflow.connectors;

import org.jspecify.annotations.NullMarked;
