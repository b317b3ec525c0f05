package io.klaimflow.lang.code;

/**
 * A compiled {@code fun}.
 *
 * @param body takes the arguments as its frame
 * @param depth how deeply its terms nest, with those of the funs that it calls
 */
public record Fun(String name, Evaluator body, boolean varies, int depth) {}
