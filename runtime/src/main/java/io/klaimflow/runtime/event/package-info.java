/** What an instance's history is made of, and how that is spelled. */
@NullMarked
package io.klaimflow.runtime.event;

import org.jspecify.annotations.NullMarked;
