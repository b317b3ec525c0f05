package io.klaimflow.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Report a program's errors and warnings.")
final class CheckCommand extends Action {
    @Mixin
    ProgramFile source = new ProgramFile();

    /** Taken like every command's, though a program means the same wherever its localities live. */
    @Mixin
    SiteOptions where = new SiteOptions();

    @Override
    int run(Invocation invocation) {
        if (source.load(invocation).isEmpty()) {
            return Exit.REFUSED;
        }
        invocation.terminal().say(source.file + ": no errors");
        return Exit.DONE;
    }
}
