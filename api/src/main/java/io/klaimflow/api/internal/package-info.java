/** Joins the API to the runtime. Nothing here is for users, and it may change in any release. */
@NullMarked
package io.klaimflow.api.internal;

import org.jspecify.annotations.NullMarked;
