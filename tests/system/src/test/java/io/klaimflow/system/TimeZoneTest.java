package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Isolated, because the time zone is the whole JVM's. */
@SystemTest
@Isolated
class TimeZoneTest {
    private static final String DRAIN = "run app.klaim --drain ";

    private final TimeZone original = TimeZone.getDefault();

    @AfterEach
    void restoreZone() {
        TimeZone.setDefault(original);
    }

    @ParameterizedTest
    @EnumSource
    void aRestartInAnotherZoneKeepsValuesAndDeadlines(Kind kind, Workspace work) {
        work.store(kind);
        work.write("app.klaim", """
                newloc(go : sql). newloc(done : sql).
                let(noon = time("2024-03-31T12:00:00")).
                if in(_)@go within 10h then Nil
                else out(noon, time("2024-03-31T12:00:00"), format_time(noon, "HH:mm", "Europe/Copenhagen"))@done
                """);
        TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Pago_Pago"));
        work.klaim(DRAIN).succeeds();
        JsonNode before = work.klaim("waiting --json").json().get(0);

        TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Kiritimati"));
        work.klaim(DRAIN + "--advance 9h").succeeds();
        JsonNode after = work.klaim("waiting --json").json().get(0);
        for (String field : List.of("since", "deadline", "bindings")) {
            assertThat(after.required(field)).as(field).isEqualTo(before.required(field));
        }

        work.klaim(DRAIN + "--advance 10h").succeeds();
        assertThat(work.get("done")).containsExactly("[1711886400000,1711886400000,\"14:00\"]");
    }
}
