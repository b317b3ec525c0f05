/** Values, their JSON form, and the patterns that match tuples of them. */
@NullMarked
package io.klaimflow.lang.value;

import org.jspecify.annotations.NullMarked;
