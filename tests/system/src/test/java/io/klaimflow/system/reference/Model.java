package io.klaimflow.system.reference;

import java.util.List;
import java.util.Map;

/** A program, in terms that share nothing with the compiler's. */
record Model(List<Fun> funs, Map<String, Proc> procs, List<List<Node>> processes) {
    static final List<String> SPACES = List.of("a", "b", "c", "d");

    /** Both have the columns {@code (tag, key owner, key id, n)}. */
    static final List<String> TABLES = List.of("t", "q");

    /** The one of the tables whose rows {@code in} may take. */
    static final String QUEUE = "q";

    record Fun(String name, List<String> parameters, Term body) {}

    record Proc(List<String> parameters, List<Node> body) {}
}
