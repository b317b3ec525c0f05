/** Looks into stores and changes them from outside a run, also while one is going on. Nothing here prints. */
@NullMarked
package io.klaimflow.runtime.admin;

import org.jspecify.annotations.NullMarked;
