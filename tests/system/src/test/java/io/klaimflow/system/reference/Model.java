package io.klaimflow.system.reference;

import java.util.List;
import java.util.Map;

/** A program, in terms that share nothing with the compiler's. */
record Model(List<String> localities, Map<String, Proc> procs, List<List<Node>> processes) {
    record Proc(List<String> parameters, List<Node> body) {}
}
