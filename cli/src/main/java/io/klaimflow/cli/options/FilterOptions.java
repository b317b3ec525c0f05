package io.klaimflow.cli.options;

import io.klaimflow.runtime.admin.InstanceFilter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Selects dead letters or waiting instances, for a list or for {@code --all}. */
public final class FilterOptions {
    @Option(names = "--program", paramLabel = "NAME", description = "Only those of this program.")
    @Nullable
    String program;

    @Option(names = "--line", paramLabel = "N", description = "Only those at this line.")
    @Nullable
    String line;

    public InstanceFilter filter() {
        return new InstanceFilter(
                program,
                line == null ? null : Integer.valueOf((int) OptionValues.number("--line", line, 1, Integer.MAX_VALUE)));
    }
}
