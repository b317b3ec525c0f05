package io.klaimflow.runtime.protocol.trace;

/**
 * {@code --fail-at} or {@code --crash-at}.
 *
 * @param tuple counts from 1
 * @param zone whether it strikes between a checkpoint's effect and its progress, and not before the tuple's effect
 * @param crash whether the process dies with status 137; if not, the batch fails once
 */
public record Fault(int line, long tuple, boolean zone, boolean crash) {}
