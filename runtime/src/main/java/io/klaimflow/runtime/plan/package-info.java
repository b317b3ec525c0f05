/** From a program and its sites to flows of stages. */
@NullMarked
package io.klaimflow.runtime.plan;

import org.jspecify.annotations.NullMarked;
