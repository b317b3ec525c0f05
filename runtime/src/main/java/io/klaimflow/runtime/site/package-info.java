/** Where localities live, and what the runtime needs of a service, a topic or a clock. It may use {@code store}, {@code model} and {@code error}. */
@NullMarked
package io.klaimflow.runtime.site;

import org.jspecify.annotations.NullMarked;
