package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.ColumnLists;
import io.klaimflow.cli.options.InputFormatOptions;
import io.klaimflow.cli.options.Inputs;
import io.klaimflow.cli.options.OptionValues;
import io.klaimflow.cli.options.PlanFlags;
import io.klaimflow.cli.options.ProgramFile;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.simulation.SimulatedProgram;
import io.klaimflow.simulation.Verifier;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Crash a program at every commit, on scratch stores, and look for repeats and losses.",
        footer =
                "%nNo configured site is contacted: the configuration only says which localities share a database, and each service's guarantee.")
final class VerifyCommand extends Subcommand {
    @Mixin
    ProgramFile source = new ProgramFile();

    @Option(
            names = "--load",
            paramLabel = "LOCALITY=FILE",
            description = "The tuples that a space, table or topic starts with. Repeats.")
    List<String> loads = new ArrayList<>();

    @Option(
            names = "--reply",
            paramLabel = "SERVICE=TUPLE",
            description = "What a service's stand-in answers, as a JSON array. Default: [200, REQUEST]. Repeats.")
    List<String> replies = new ArrayList<>();

    @Option(
            names = "--columns",
            paramLabel = "[LOCALITY=]NAME,...",
            description = "Read only these columns of a CSV input. Repeats.")
    List<String> columns = new ArrayList<>();

    @Mixin
    PlanFlags shape = new PlanFlags();

    @Mixin
    InputFormatOptions input = new InputFormatOptions();

    @Override
    int run(Terminal terminal) {
        RunOptions options = new RunOptions(shape.plan(), shape.batch(), Optional.empty(), Duration.ZERO, List.of());
        String name = source.name();
        Program program = source.compile(terminal);
        try (Sites sites = sites(terminal);
                Inputs inputs = new Inputs(
                        terminal,
                        input,
                        ColumnLists.parse(columns, program.localities().keySet()),
                        false)) {
            where.warnOfUndeclared(program, terminal);
            sites.check(program);
            SimulatedProgram subject = new SimulatedProgram(
                    name,
                    program,
                    layout(program, sites),
                    services(program, sites),
                    load(program, inputs),
                    Instant.now(),
                    sites.limits());
            return new Verification(name, new Verifier(subject, options), terminal).run()
                    ? ExitStatus.DONE
                    : ExitStatus.FAILED;
        }
    }

    private static Map<String, String> layout(Program program, Sites sites) {
        return program.localities().keySet().stream()
                .filter(locality -> !sites.siteOf(locality).equals(Sites.DEFAULT))
                .collect(Collectors.toMap(locality -> locality, sites::siteOf));
    }

    private Map<String, SimulatedProgram.Behaviour> services(Program program, Sites sites) {
        Map<String, List<Value>> given = new HashMap<>();
        for (String reply : replies) {
            Map.Entry<String, String> pair = OptionValues.pair("--reply", "SERVICE=TUPLE", reply);
            if (!(kind("--reply", pair.getKey(), program) instanceof Locality.Service)) {
                throw new Refusal("--reply names '" + pair.getKey() + "', which is no service");
            }
            try {
                given.put(pair.getKey(), Json.parseTuple(pair.getValue()));
            } catch (Failure e) {
                throw new Refusal("--reply for " + pair.getKey() + ": " + e.reason());
            }
        }
        Map<String, SimulatedProgram.Behaviour> services = new HashMap<>();
        for (String locality : program.localities().keySet()) {
            services.put(
                    locality,
                    new SimulatedProgram.Behaviour(
                            Optional.ofNullable(sites.endpoints().services().get(locality))
                                    .flatMap(service -> service.policy().guarantee()),
                            Optional.ofNullable(given.get(locality))));
        }
        return services;
    }

    private List<SpaceAdmin.Load> load(Program program, Inputs inputs) {
        for (String load : loads) {
            Map.Entry<String, String> pair = OptionValues.pair("--load", "LOCALITY=FILE", load);
            Locality.Kind kind = kind("--load", pair.getKey(), program);
            if (kind instanceof Locality.Service || kind instanceof Locality.Clock) {
                throw new Refusal("--load names '" + pair.getKey() + "', which holds no tuples");
            }
            inputs.add(pair.getKey(), pair.getValue());
        }
        return inputs.check(scratchSpace -> List.of());
    }

    private static Locality.Kind kind(String option, String name, Program program) {
        Locality locality = program.localities().get(name);
        if (locality == null) {
            throw new Refusal(option + " names '" + name + "', which the program does not declare; "
                    + Spelling.hint(name, program.localities().keySet(), "declare it with newloc"));
        }
        return locality.kind();
    }
}
