package io.klaimflow.lang;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/**
 * Parsing and compiling recurse some twenty calls for each level of nesting. At the limit of 200 that can be more than
 * a thread's usual megabyte, so they get a thread of their own.
 */
final class DeepStack {
    /** Only what is used of it takes memory. */
    private static final long BYTES = 32L << 20;

    private DeepStack() {}

    static <T> T call(Supplier<T> task) {
        try {
            return CompletableFuture.supplyAsync(task, run -> new Thread(null, run, "klaim-compiler", BYTES).start())
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException thrown ? thrown : e;
        }
    }
}
