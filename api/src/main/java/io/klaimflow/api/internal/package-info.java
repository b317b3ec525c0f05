/** Joins the API to the runtime. Nothing here is for users, and it may change in any release. It may use the API, the runtime, the SQL stores and the connectors. */
@NullMarked
package io.klaimflow.api.internal;

import org.jspecify.annotations.NullMarked;
