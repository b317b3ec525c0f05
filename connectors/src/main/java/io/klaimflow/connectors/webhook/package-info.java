/** Receives webhooks over HTTP: their settings, their signatures, their bodies and the server. It uses {@code runtime.site}. */
@NullMarked
package io.klaimflow.connectors.webhook;

import org.jspecify.annotations.NullMarked;
