package io.klaimflow.simulation;

import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.site.TurnLimits;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What is simulated. It names no real site, so none can be reached.
 *
 * @param sites for each locality outside the default database, a name that it shares with the others in its database
 * @param services by locality; one that is left out has the run's guarantee, and echoes
 * @param inputs the tuples that spaces, tables and topics hold at the start
 */
public record SimulatedProgram(
        String name,
        Program program,
        Map<String, String> sites,
        Map<String, Behaviour> services,
        List<SpaceAdmin.Load> inputs,
        Instant start,
        TurnLimits limits) {
    /**
     * How a service's stand-in behaves.
     *
     * @param reply if empty, it answers {@code (200, request)}
     */
    public record Behaviour(Optional<Guarantee> guarantee, Optional<List<Value>> reply) {
        static final Behaviour ECHO = new Behaviour(Optional.empty(), Optional.empty());
    }
}
