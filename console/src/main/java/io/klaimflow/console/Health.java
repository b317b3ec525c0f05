package io.klaimflow.console;

import io.klaimflow.console.view.Overview;
import io.klaimflow.runtime.admin.Liveness;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Whether the stores answer, and the programs do the work that they have. A paused program is healthy.
 *
 * @param warnings what needs a person, and what no restart would mend
 */
record Health(List<String> problems, List<String> warnings) {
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
        List<String> warnings = new ArrayList<>();
        for (Overview.Program program : programs) {
            if (program.state() == Liveness.State.STOPPED && program.hasWork()) {
                problems.add(program.name() + " is stopped, and has work"
                        + (program.reason() == null ? "" : ": " + program.reason()));
            } else if (program.isStalled()) {
                problems.add(
                        program.name() + " has work that has not moved for " + program.stillMillis() / 1000 + " s");
            }
            program.servicesDown()
                    .forEach((service, cause) ->
                            warnings.add(program.name() + " calls " + service + ", which is down: " + cause));
            if (program.blockedKeys() > 0) {
                warnings.add(program.name() + " has " + program.blockedKeys()
                        + (program.blockedKeys() == 1 ? " key" : " keys") + " blocked by a dead letter");
            }
        }
        overview.spaces().stream()
                .filter(space -> space.unmatched() > 0)
                .forEach(space -> warnings.add(space.name() + " has " + space.unmatched() + " unmatched"
                        + (space.unmatched() == 1 ? " tuple" : " tuples") + ", which no program can take"));
        return new Health(problems, warnings);
    }

    /** A probe needs no token, but learns no more than the verdict. */
    Reply reply(boolean detailed) {
        Map<String, Object> body = new LinkedHashMap<>(Map.of("status", problems.isEmpty() ? "up" : "down"));
        if (detailed) {
            body.put("problems", problems);
            body.put("warnings", warnings);
        }
        return Reply.json(problems.isEmpty() ? 200 : 503, body);
    }
}
