package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Value;
import org.jspecify.annotations.Nullable;

/** The {@code catch} of the innermost {@code try} around a step. */
public interface Handler {
    /** The first step of the catch block, or what follows it if the block is empty. */
    int next();

    /** Puts back the bindings from before the {@code try}, and binds the error. */
    void enter(@Nullable Value[] frame, String message, int line);
}
