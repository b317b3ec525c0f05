/** Changes which plan is in force, one takeover at a time, and hands its lanes to an engine. It may use {@code batch}, {@code call}, and what those use. */
@NullMarked
package io.klaimflow.runtime.protocol.takeover;

import org.jspecify.annotations.NullMarked;
