/** Running a program from start to stop. */
@NullMarked
package io.klaimflow.runtime;

import org.jspecify.annotations.NullMarked;
