package io.klaimflow.cli.commands;

import io.klaimflow.api.internal.Naming;
import io.klaimflow.cli.output.Printable;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.StoreException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Print or install a trigger that copies a table's changes into a space.")
final class CaptureCommand extends Subcommand {
    @Parameters(
            index = "0",
            paramLabel = "TABLE",
            description = "Such as orders or sales.Orders, in the space's database.")
    String table = "";

    @Parameters(index = "1", paramLabel = "SPACE", description = "Gets a tuple for each new or changed row.")
    String space = "";

    @Option(names = "--install", description = "Run the SQL. Without this it is printed, and nothing changes.")
    boolean install;

    @Option(names = "--existing", description = "Also copy the rows that are there already.")
    boolean existing;

    @Override
    int run(Terminal terminal) {
        Capture capture = new Capture(table, new Space(Naming.locality(space)), existing);
        try (Sites sites = sites(terminal)) {
            String site = sites.siteOf(space);
            Capture.Script script = script(sites, site, capture);
            String fields = " The fields are (" + String.join(", ", script.columns()) + ").";
            if (install) {
                sites.open(site, true).schema().install(capture);
                terminal.say("New and changed rows of " + table + " now go into " + space + "." + fields);
            } else {
                String sql = terminal.environment().outIsTerminal() ? Printable.lines(script.text()) : script.text();
                terminal.print(sql);
                terminal.say("Nothing was changed: run this SQL, or add --install." + fields);
            }
        }
        return ExitStatus.DONE;
    }

    /** Also called before {@code --install}, so that a misspelt table is refused before a store or space is made. */
    private static Capture.Script script(Sites sites, String site, Capture capture) {
        try {
            return sites.script(site, capture);
        } catch (StoreException.Absent e) {
            throw new Refusal("there is no database at " + sites.address(site) + "; name the table's with --store");
        }
    }
}
