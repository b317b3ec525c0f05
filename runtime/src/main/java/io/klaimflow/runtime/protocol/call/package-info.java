/** Sends the stored requests of services, under leases. It may use {@code lane}, and what that uses. */
@NullMarked
package io.klaimflow.runtime.protocol.call;

import org.jspecify.annotations.NullMarked;
