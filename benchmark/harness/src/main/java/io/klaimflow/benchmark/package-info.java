/** The benchmark. It knows the product only as a user does: by its commands and the tables of its spaces. */
@NullMarked
package io.klaimflow.benchmark;

import org.jspecify.annotations.NullMarked;
