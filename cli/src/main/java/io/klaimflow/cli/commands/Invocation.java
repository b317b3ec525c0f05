package io.klaimflow.cli.commands;

import io.klaimflow.cli.output.CliEnvironment;
import io.klaimflow.cli.output.Terminal;

/** What one run of a command reads from, writes to and is stopped by. */
public record Invocation(CliEnvironment environment, Terminal terminal, StopRequests stopRequests) {}
