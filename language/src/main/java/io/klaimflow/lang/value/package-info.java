/** Values, their JSON form, and the patterns that match tuples of them. It may use no other package. */
@NullMarked
package io.klaimflow.lang.value;

import org.jspecify.annotations.NullMarked;
