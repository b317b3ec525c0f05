package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.sql.DriverManager;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class DeadTest extends CommandTest {
    private static final String DIVIDE = """
            newloc(numbers : sql). newloc(seen : sql). newloc(results : sql).
            in(!n)@numbers.
            out(n)@seen.
            out(12 / n)@results
            """;

    private Result drain(String program, int status) throws IOException {
        write("divide.klaim", program);
        return klaim("run", "divide.klaim", "--drain").expect(status);
    }

    private List<String> ids() throws IOException {
        return ok("dead", "list", "--json").json().findValuesAsText("id");
    }

    @Test
    void listsThePlaceTheCauseAndTheBindings() throws IOException {
        put("numbers", "[0]\n[4]\n[\"\\u001b[2J\"]");
        assertThat(drain(DIVIDE, ExitStatus.DEAD_LETTERS).err()).contains("2 new dead letters");
        assertThat(drain(DIVIDE, ExitStatus.DONE).err()).contains("2 earlier dead letters");

        JsonNode letter = ok("dead", "list", "--json").json().get(0);
        assertThat(letter.get("program").asText()).isEqualTo("divide");
        assertThat(letter.get("line").asInt()).isEqualTo(4);
        assertThat(letter.get("cause").asText()).contains("zero");
        assertThat(letter.get("bindings")).hasToString("{\"n\":0}");
        assertThat(ok("dead").out())
                .contains("1  divide, line 4", "out(12 / n)@results", "n=0")
                .doesNotContain("\u001b");
        assertThat(ok("dead", "list", "--json", "--line", "3").json()).isEmpty();
        assertThat(ok("dead", "list", "--json", "--program", "other").json()).isEmpty();
    }

    @Test
    void aRetryResumesAtTheFailedActionOfTheOldText() throws IOException {
        put("numbers", "[0]");
        drain(DIVIDE, ExitStatus.DEAD_LETTERS);

        ok("dead", "retry", "1");
        assertThat(refused("dead", "retry", "1")).contains("1: there is no such dead letter");
        drain(DIVIDE.replace("12 / n", "n"), ExitStatus.DEAD_LETTERS);

        assertThat(ids()).containsExactly("2");
        assertThat(ok("get", "seen").lines()).containsExactly("[0]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void latestRedrivesTheVictimsOfAFixedBug(boolean postgres) throws IOException {
        if (postgres) {
            env.put("KLAIM_STORE", Postgres.shared().newDatabase());
        }
        put("numbers", "[0]\n".repeat(450));
        drain(DIVIDE, ExitStatus.DEAD_LETTERS);
        String fixed = "// Fixed.\n" + DIVIDE.replace("12 / n", "12 / (n + 1)");
        write("divide.klaim", fixed);
        assertThat(refused("dead", "retry", "--all", "--latest"))
                .contains("and 445 more", "run the edited program first");

        drain(fixed, ExitStatus.DONE);
        assertThat(ok("dead", "retry", "--all", "--latest").err()).contains("450 dead letters");
        drain(fixed, ExitStatus.DONE);

        assertThat(ok("get", "results").out()).isEqualTo("[12]\n".repeat(450));
        assertThat(ok("get", "seen").lines()).hasSize(450);
        assertThat(ids()).isEmpty();
    }

    @Test
    void aRefusedLatestKeepsTheLetter() throws IOException {
        put("numbers", "[0]");
        drain(DIVIDE, ExitStatus.DEAD_LETTERS);
        drain(DIVIDE.replace("out(12 / n)", "let(d = n + 1). out(12 / d)"), ExitStatus.DONE);

        assertThat(refused("dead", "retry", "1", "--latest")).contains("'d' is bound", "line 4");
        assertThat(ids()).containsExactly("1");
    }

    @Test
    void idsNameTheirSiteAndAreDroppedOneByOne() throws IOException {
        write("klaim.toml", "[sites.results]\nurl = \"results.db\"\n");
        put("numbers", "[0]\n[0]\n[0]");
        drain(DIVIDE, ExitStatus.DEAD_LETTERS);
        assertThat(ids()).containsExactly("results:1", "results:2", "results:3");
        assertThat(ok("status", "--json").json().get("dead").asInt()).isEqualTo(3);

        assertThat(refused("dead", "drop", "1", "results:2")).contains("1: there is no such", "Dropped 1 dead letter");
        assertThat(ids()).containsExactly("results:1", "results:3");
        ok("dead", "drop", "--all");
        assertThat(ids()).isEmpty();
    }

    @Test
    void aRowThatIsNoTupleCanOnlyBeDropped() throws Exception {
        put("numbers", "");
        try (var connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("klaim.db"));
                var statement = connection.createStatement()) {
            statement.execute("INSERT INTO space_numbers (tuple) VALUES ('[1e99999]')");
        }
        assertThat(ok("get", "numbers").err()).contains("row 1 of numbers is left out");
        drain(DIVIDE, ExitStatus.DEAD_LETTERS);

        assertThat(ok("dead", "list").out()).contains("[1e99999]");
        assertThat(refused("dead", "retry", "--all")).contains("never started an instance");
        ok("dead", "drop", "1");
    }
}
