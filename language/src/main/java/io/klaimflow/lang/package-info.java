/** The way into the language: {@link io.klaimflow.lang.Klaim} turns text into a program, or into diagnostics. It may use every package below it. */
@NullMarked
package io.klaimflow.lang;

import org.jspecify.annotations.NullMarked;
