/** What a store keeps only for people to read: no step of a program depends on it. */
@NullMarked
package io.klaimflow.runtime.store.audit;

import org.jspecify.annotations.NullMarked;
