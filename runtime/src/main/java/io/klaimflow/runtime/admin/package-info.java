/** Looks into stores and changes them from outside a run, also while one is going on. Nothing here prints. It may use {@code protocol.lane}, and what that uses. */
@NullMarked
package io.klaimflow.runtime.admin;

import org.jspecify.annotations.NullMarked;
