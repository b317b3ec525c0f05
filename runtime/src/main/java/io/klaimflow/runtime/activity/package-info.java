/** What a run notes in its default store for the console and the metrics. Nothing here bears on what the run does. It may use {@code plan}, and what that uses. */
@NullMarked
package io.klaimflow.runtime.activity;

import org.jspecify.annotations.NullMarked;
