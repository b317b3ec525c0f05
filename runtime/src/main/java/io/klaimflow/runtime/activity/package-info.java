/** What a run notes for the console, the metrics and its summary. Nothing here bears on what the run does. It may use {@code plan}, and what that uses. */
@NullMarked
package io.klaimflow.runtime.activity;

import org.jspecify.annotations.NullMarked;
