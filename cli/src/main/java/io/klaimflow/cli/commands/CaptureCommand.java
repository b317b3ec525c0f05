package io.klaimflow.cli.commands;

import io.klaimflow.api.internal.Naming;
import io.klaimflow.cli.options.ProgramFile;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Printable;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.admin.CaptureAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.StoreException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Print, install or remove the triggers behind a program's changes(...).")
final class CaptureCommand extends Subcommand {
    @Mixin
    ProgramFile source = new ProgramFile();

    @Parameters(index = "1", arity = "0..1", hidden = true)
    @Nullable
    String formerSpace;

    @Option(names = "--install", description = "Install or renew them, and remove those that are no longer declared.")
    boolean install;

    @Option(names = "--existing", description = "Install them, and send each row that is there as an insert.")
    boolean existing;

    @Option(names = "--remove", description = "Remove them. Changes that have been captured stay.")
    boolean remove;

    @Option(names = "--print", description = "Print the SQL of --existing or --remove, and change nothing.")
    boolean print;

    @Override
    int run(Terminal terminal) {
        if (remove && (install || existing)) {
            throw new Refusal("--remove cannot go with --install or --existing");
        }
        try (Sites sites = sites(terminal)) {
            if (formerSpace != null) {
                throw formerForm(sites, new Space(Naming.locality(formerSpace)));
            }
            Program program = source.compile(terminal);
            where.warnOfUndeclared(program, terminal);
            CaptureAdmin captures = new CaptureAdmin(source.name(), program, sites);
            if (print || !(install || existing || remove)) {
                print(terminal, sites, captures.scripts(remove, existing));
            } else if (remove) {
                captures.remove(terminal::say);
            } else {
                captures.install(existing, terminal::say);
            }
        }
        return ExitStatus.DONE;
    }

    private void print(Terminal terminal, Sites sites, Map<String, List<String>> scripts) {
        scripts.forEach((site, statements) -> {
            String sql = (scripts.size() > 1 ? "-- For " + Printable.line(sites.address(site)) + "\n" : "") + "BEGIN;\n"
                    + String.join(";\n", statements) + ";\nCOMMIT;\n";
            terminal.print(terminal.environment().outIsTerminal() ? Printable.lines(sql) : sql);
        });
        terminal.say("Nothing was changed: run this SQL, or " + (print ? "leave out --print." : "add --install."));
    }

    private Refusal formerForm(Sites sites, Space space) {
        String table = source.file;
        String drop;
        try {
            drop = String.join(
                            ";\n  ",
                            sites.script(sites.siteOf(space.name()), List.of(new Capture.RemoveFormer(table, space))))
                    + ";";
        } catch (StoreException unreachable) {
            drop = "DROP the triggers of " + table + " whose names begin with klaim_capture_ ("
                    + unreachable.getMessage() + ")";
        }
        return new Refusal("`capture TABLE SPACE` has been replaced, since its copies kept deleted rows. To upgrade:\n"
                + "1. Declare the table as `newloc(" + table
                + " : changes(key id, ...))`, and begin the trigger with `in(!op, !id, ...)@" + table + "`.\n"
                + "2. Drop the old triggers, which feed " + space.name()
                + " until then, and let the old program drain it:\n  " + drop + "\n"
                + "3. Run `klaim capture PROGRAM --existing`, and start the new program.");
    }
}
