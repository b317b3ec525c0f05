/** What Java programs compile against. */
@NullMarked
package io.klaimflow.api;

import org.jspecify.annotations.NullMarked;
