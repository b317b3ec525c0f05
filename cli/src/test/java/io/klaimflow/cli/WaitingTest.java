package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class WaitingTest extends CommandTest {
    private static final String ORDERS = """
            newloc(orders : sql). newloc(payments : sql). newloc(done : sql).
            in(!id)@orders.
            if in(id, !amount:int, _)@payments within 3d
            then out(id, "paid")@done
            else out(id, "late")@done
            """;

    private Result start(String program, String orders) throws IOException {
        write("shop.klaim", program);
        put("orders", orders);
        return ok("run", "shop.klaim", "--drain");
    }

    @Test
    void listsByLineWithTemplateBindingsAndDeadline() throws IOException {
        assertThat(start(ORDERS, "\"A\"\n\"B\"\n\"C\"").err()).contains("3 instances still waiting", "3 at line 3");

        assertThat(ok("waiting", "--limit", "2").out())
                .contains(
                        "shop, line 3: 3 waiting",
                        "(\"B\", !amount:int, _)@payments",
                        "in 2d 23h",
                        "id=\"B\"",
                        "and 1 more")
                .doesNotContain("\"C\"");
        JsonNode all = ok("waiting", "--json").json();
        assertThat(all).hasSize(3);
        JsonNode first = all.get(0);
        assertThat(first.get("template").asText()).isEqualTo("(\"A\", !amount:int, _)");
        assertThat(Duration.between(
                        Instant.parse(first.get("since").asText()),
                        Instant.parse(first.get("deadline").asText())))
                .isEqualTo(Duration.ofDays(3));
        assertThat(ok("status", "--json").json().get("waiting").asInt()).isEqualTo(3);
    }

    @Test
    void advanceTriesTheTimeoutNow() throws IOException {
        start(ORDERS, "\"A\"");

        assertThat(ok("run", "shop.klaim", "--drain", "--advance", "3d", "--print", "done")
                        .lines())
                .containsExactly("[\"A\",\"late\"]");
        assertThat(ok("waiting").err()).contains("Nothing is waiting");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCancelledInstanceTakesNothingUntilItIsRetried(boolean postgres) throws IOException {
        if (postgres) {
            env.put("KLAIM_STORE", Postgres.shared().newDatabase());
        }
        start(ORDERS, "\"A\"\n\"B\"");

        ok("waiting", "cancel", "1");
        assertThat(refused("waiting", "cancel", "1")).contains("no such instance");
        assertThat(ok("dead", "list").out()).contains("cancelled", "id=\"A\"");
        put("payments", "[\"A\", 5, 0]\n[\"B\", 6, 0]");
        assertThat(ok("run", "shop.klaim", "--drain", "--print", "done").lines())
                .containsExactly("[\"B\",\"paid\"]");

        ok("dead", "retry", "--all");
        assertThat(ok("run", "shop.klaim", "--drain", "--print", "done").lines())
                .containsExactly("[\"B\",\"paid\"]", "[\"A\",\"paid\"]");
    }

    @Test
    void showsTimersAndFreshSpacesButNoHiddenState() throws IOException {
        start("""
                newloc(orders : sql).
                in(!id)@orders. newloc(reply). (
                  for(i = [1, 2]) { in(i)@reply }
                | sleep(1h). Nil )
                """, "7");

        JsonNode reader = ok("waiting", "--json", "--line", "3").json().get(0);
        assertThat(reader.get("bindings").fieldNames()).toIterable().containsExactly("i", "id", "reply");
        assertThat(reader.get("space")).isEqualTo(reader.get("bindings").get("reply"));
        assertThat(reader.get("template").asText()).isEqualTo("(1)");
        assertThat(ok("waiting").out()).containsSubsequence("line 3", "none", "line 4", "its timer", "in 59m");

        ok("waiting", "cancel", "--all", "--line", "4");
        assertThat(ok("waiting", "--json").json().findValuesAsText("line")).containsExactly("3");
        ok("waiting", "cancel", "--all");
        assertThat(ok("dead", "--json").json().findValuesAsText("line")).containsExactly("4", "3");
    }
}
