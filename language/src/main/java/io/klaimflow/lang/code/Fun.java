package io.klaimflow.lang.code;

import org.jspecify.annotations.Nullable;

/**
 * A compiled {@code fun}.
 *
 * @param term what the body was derived from; its parameters are {@link Term.Local}s
 * @param body takes the arguments as its frame
 * @param depth how deeply its terms nest, with those of the funs that it calls
 */
public record Fun(String name, Term term, Evaluator body, boolean varies, int depth) {
    /** Each is compiled once. Going through its term would visit a callee once for every way to it. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Fun fun && body.equals(fun.body);
    }

    @Override
    public int hashCode() {
        return body.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
