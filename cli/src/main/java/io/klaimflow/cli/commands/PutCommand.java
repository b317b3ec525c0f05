package io.klaimflow.cli.commands;

import io.klaimflow.api.internal.Naming;
import io.klaimflow.cli.options.ColumnLists;
import io.klaimflow.cli.options.InputFormatOptions;
import io.klaimflow.cli.options.Inputs;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Add tuples to a space, all or none.")
final class PutCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SPACE", description = "It is made if it is new.")
    String space = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "FILE",
            description = "JSON Lines, a JSON array, CSV or TSV. Default: standard input.")
    @Nullable
    String file;

    @Option(names = "--tuple", paramLabel = "JSON", description = "One tuple, such as '[\"a\", 1]'. Repeats.")
    List<String> tuples = new ArrayList<>();

    @Option(names = "--raw", description = "In CSV, keep formula guards and the spaces around cells.")
    boolean raw;

    @Option(names = "--columns", paramLabel = "NAME,...", description = "Read only these columns of a CSV input.")
    List<String> columns = new ArrayList<>();

    @Mixin
    InputFormatOptions input = new InputFormatOptions();

    @Option(names = "--format", paramLabel = "FORMAT", description = "Short for --input-format.")
    void format(String format) {
        input.format = format;
    }

    @Override
    int run(Terminal terminal) {
        String name = Naming.space(space);
        SpaceAdmin.Load given =
                new SpaceAdmin.Load(name, tuples.stream().map(PutCommand::parse).toList());
        try (Sites sites = sites(terminal).forWriting();
                Inputs inputs = new Inputs(terminal, input, ColumnLists.parse(columns, List.of(name)), raw)) {
            if (file != null || tuples.isEmpty()) {
                inputs.add(name, file == null ? Inputs.STANDARD_INPUT : file);
            }
            SpaceAdmin spaces = new SpaceAdmin(sites);
            String hint = Spelling.hint(name, spaces.neighboursIfNew(name), "");
            long added = inputs.load(
                    spaces,
                    loads -> spaces.put(
                            Stream.concat(loads.stream(), Stream.of(given)).toList()));
            terminal.say("Put " + Humanize.count(added, "tuple") + " into " + name + ".");
            if (!hint.isEmpty()) {
                terminal.say("note: " + name + " is a new space; " + hint);
            }
        }
        return ExitStatus.DONE;
    }

    private static List<Value> parse(String json) {
        try {
            return Json.asTuple(Json.parse(json));
        } catch (Failure e) {
            throw new Refusal("--tuple " + Humanize.shorten(json) + ": " + e.reason()
                    + (json.startsWith("(") ? "; a tuple is a JSON array, as in [\"a\", 1]" : "")
                    + "\nNothing was loaded.");
        }
    }
}
