package io.klaimflow.console;

import io.klaimflow.console.view.Overview;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whether the stores answer, and the programs do the work that they have. A paused program is healthy. */
record Health(List<String> problems) {
    /** @param only the one program that counts */
    static Health of(Overview overview, Optional<String> only) {
        List<String> problems = new ArrayList<>(overview.problems());
        if (!overview.sites().get(0).present() && problems.isEmpty()) {
            problems.add("there is no store at " + overview.sites().get(0).address());
        }
        List<Overview.Program> programs = overview.programs().stream()
                .filter(program -> only.map(program.name()::equals).orElse(true))
                .toList();
        if (programs.isEmpty()) {
            only.ifPresent(name -> problems.add("no program called '" + name + "' has run here"));
        }
        programs.stream()
                .filter(program -> program.state() == Overview.State.STALLED)
                .forEach(program -> problems.add(
                        program.name() + " has work that has not moved for " + program.stillMillis() / 1000 + " s"));
        return new Health(problems);
    }

    /** A probe needs no token, but learns no more than the verdict. */
    Reply reply(boolean detailed) {
        Map<String, Object> body = new LinkedHashMap<>(Map.of("status", problems.isEmpty() ? "up" : "down"));
        if (detailed) {
            body.put("problems", problems);
        }
        return Reply.json(problems.isEmpty() ? 200 : 503, body);
    }
}
