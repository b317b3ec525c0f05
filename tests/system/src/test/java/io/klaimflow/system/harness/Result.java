package io.klaimflow.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** How a command ended. */
public record Result(int status, String out, String err) {
    public Result exits(int expected) {
        assertThat(status).as("exit status; standard error was:%n%s", err).isEqualTo(expected);
        return this;
    }

    public Result succeeds() {
        return exits(0);
    }

    public List<String> lines() {
        return out.lines().toList();
    }

    /** The lines of standard error, without a run's summary. */
    public List<String> messages() {
        return err.lines()
                .filter(line -> !line.matches("\\S+ \\w+ (in|after) [\\d.]+s: .*"))
                .toList();
    }

    public JsonNode json() {
        return Json.parse(out);
    }
}
