/** From a program and its sites to flows of stages. It may use {@code instance}, {@code program}, {@code site}, {@code store}, {@code model} and {@code error}. */
@NullMarked
package io.klaimflow.runtime.plan;

import org.jspecify.annotations.NullMarked;
