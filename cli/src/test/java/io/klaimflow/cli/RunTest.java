package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal.StopRequests;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class RunTest extends CommandTest {
    @BeforeEach
    void writeFiles() throws IOException {
        write("first-field.klaim", FIRST_FIELD);
        write("three.jsonl", THREE_TUPLES);
    }

    private static String[] drain(String... flags) {
        return Stream.concat(
                        Stream.of("run", "first-field.klaim", "--drain", "--load", "main=three.jsonl"),
                        Stream.of(flags))
                .toArray(String[]::new);
    }

    @Test
    void loadsRunsPrintsAndSumsUp() {
        pipe("[\"unmatched\"]");

        Result result = ok(drain("--load", "main=-", "--print", "s1", "--print", "main"));

        assertThat(result.lines()).containsExactly("[\"a\"]", "[\"b\"]", "[\"c\"]", "[\"unmatched\"]");
        assertThat(result.err())
                .contains("first-field drained", "3 tuples taken", "1 tuple in main that no trigger matches")
                .doesNotContain("\u001b", "\r");
    }

    @Test
    void aBadLineInOneFileLoadsNoFile() throws IOException {
        write("bad.jsonl", "[1]\n[2\n");

        assertThat(refused(drain("--load", "s1=bad.jsonl", "--site", "s1=other.db")))
                .contains("bad.jsonl, line 2");
        assertThat(folder.resolve("klaim.db")).doesNotExist();
        assertThat(folder.resolve("other.db")).doesNotExist();
    }

    @Test
    void statusShowsEachStagesProgressFromItsOwnStore() throws IOException {
        ok(drain("--site", "s1=other.db"));

        JsonNode status = ok("status", "--json", "--site", "s1=other.db").json();

        assertThat(status.get("spaces"))
                .map(JsonNode::toString)
                .containsExactly(
                        "{\"name\":\"main\",\"site\":\"default\",\"tuples\":0}",
                        "{\"name\":\"s1\",\"site\":\"s1\",\"tuples\":3}");
        assertThat(status.get("stages"))
                .map(stage -> stage.get("program").asText() + " " + stage.get("lines") + " " + stage.get("txid") + " "
                        + stage.get("done"))
                .containsExactly("first-field [3] 1 3", "first-field [4] 1 3");
        assertThat(ok("plan", "first-field.klaim", "--site", "s1=other.db").out())
                .contains(status.get("stages").findValuesAsText("id"));
        assertThat(ok("status").err()).contains("other.db", "not counted");
    }

    @Test
    void theTraceIsReadableWithoutColour() {
        String trace = ok(drain("--no-fuse", "--checkpoint", "tuple", "--fail-at", "4:2", "--trace"))
                .err();

        assertThat(trace)
                .containsSubsequence(
                        "(line 4 out(x)@s1): failed\n  done     x=\"a\" y=1\n  failed   x=\"b\" y=2\n  progress: txid 1, done 1\n",
                        "(line 3 in(!x, !y)@main): skipped\n",
                        "  skipped  x=\"a\" y=1\n  done     x=\"b\" y=2\n  done     x=\"c\" y=3\n  progress: txid 1, done 3\n")
                .doesNotContain("\u001b");
    }

    @Test
    void aTerminalGetsProgressAndColour() {
        terminal = true;
        String[] traced = drain("--no-fuse", "--checkpoint", "tuple", "--fail-at", "4:2", "--trace");

        assertThat(ok(traced).err())
                .contains("Running for", "\u001b[32m  done", "\u001b[33m  skipped", "\u001b[31m  failed");
        env.put("NO_COLOR", "1");
        assertThat(ok(traced).err()).contains("  failed").doesNotContain("\u001b[3");
    }

    @Test
    void runsBesideOtherCommandsUntilItIsStopped() {
        CompletableFuture<Runnable> stopper = new CompletableFuture<>();
        StopRequests requests = (stop, work) -> {
            stopper.complete(stop);
            work.run();
        };
        CompletableFuture<Result> run = CompletableFuture.supplyAsync(
                () -> klaim(new ByteArrayOutputStream(), requests, "run", "first-field.klaim", "--print", "s1"));

        ok("put", "main", "--tuple", "[\"a\", 1]");
        ok("get", "s1", "--wait", "30s");
        assertThat(ok("status").out()).containsPattern("s1 +default +1\n");
        stopper.join().run();

        Result result = run.join().expect(ExitStatus.DONE);
        assertThat(result.lines()).containsExactly("[\"a\"]");
        assertThat(result.err()).contains("first-field stopped", "1 tuple taken");
    }

    @Test
    void aClosedPipeKeepsTheSummaryAndTheStatus() throws IOException {
        write("first-field.klaim", FIRST_FIELD.replace("out(x)", "out(1 / (y - 1))"));

        Result result = klaim(
                pipeThatClosesAfter(0, OutputStream.nullOutputStream()),
                (stop, work) -> work.run(),
                drain("--print", "s1"));

        assertThat(result.expect(ExitStatus.DEAD_LETTERS).err()).contains("1 new dead letter; see 'klaim dead list'");
    }

    @Test
    void aClosedPipeDoesNotHideAFailedVerification() throws IOException {
        write("twice.klaim", "newloc(a : sql). newloc(b : sql). in(!x)@a. out(x)@b");
        write("a.jsonl", "[1]");

        klaim(
                        pipeThatClosesAfter(0, OutputStream.nullOutputStream()),
                        (stop, work) -> work.run(),
                        "verify",
                        "twice.klaim",
                        "--load",
                        "a=a.jsonl",
                        "--guarantee",
                        "at-least-once",
                        "--no-fuse")
                .expect(ExitStatus.FAILED);
    }

    @Test
    void aMisspeltSiteIsPointedOut() {
        assertThat(ok("plan", "first-field.klaim", "--site", "mian=other.db").err())
                .contains("warning", "did you mean `main`");
    }

    @Test
    void planFollowsTheFlagsAndTouchesNoStore() {
        assertThat(ok("plan", "first-field.klaim").out())
                .contains("    line 3: in(!x, !y)@main\n    line 4: out(x)@s1\n");
        assertThat(ok("plan", "first-field.klaim", "--no-fuse", "--engine", "storm", "--guarantee", "at-most-once")
                        .out())
                .containsPattern(
                        "  spout \\w+ at default, exactly-once\n    line 3: .*\n  bolt \\w+ at default, at-most-once\n    line 4");
        assertThat(ok("plan", "first-field.klaim", "--store", "postgres://app:hunter2@127.0.0.1/shop")
                        .out())
                .contains("127.0.0.1")
                .doesNotContain("hunter2");
        assertThat(folder.resolve("klaim.db")).doesNotExist();
    }

    @Test
    void diagramsKeepProgramTextInsideItsLabel() throws IOException {
        write("p.klaim", FIRST_FIELD.replace("out(x)", "out(\"<b>\\\"]\")"));

        assertThat(ok("plan", "p.klaim", "--no-fuse", "--format", "dot").out())
                .startsWith("digraph \"p\" {")
                .contains("out(\\\"<b>\\\\\\\"]\\\")@s1\\l")
                .containsPattern("s_\\w+ -> s_\\w+");
        assertThat(ok("plan", "p.klaim", "--no-fuse", "--format", "mermaid").out())
                .startsWith("flowchart LR\n")
                .contains("out(#34;#60;b#62;#92;#34;#93;#34;)@s1")
                .containsPattern("s_\\w+ --> s_\\w+");
    }

    @Test
    void aRestoredStoreStopsTheRunUntilTheGapIsAccepted() throws IOException {
        String[] run = drain("--site", "s1=other.db");
        ok(run);
        assertThat(ok("accept-gap", "first-field.klaim", "--site", "s1=other.db")
                        .err())
                .contains("no gap");
        Files.copy(folder.resolve("other.db"), folder.resolve("backup.db"));
        ok(run);
        Files.move(folder.resolve("backup.db"), folder.resolve("other.db"), StandardCopyOption.REPLACE_EXISTING);

        assertThat(klaim(run).expect(ExitStatus.FAILED).err()).contains("first-field failed", "other.db", "accept-gap");
        assertThat(ok("accept-gap", "first-field.klaim", "--site", "s1=other.db")
                        .err())
                .contains("Accepted");

        assertThat(ok("run", "first-field.klaim", "--drain", "--site", "s1=other.db", "--print", "s1")
                        .lines())
                .hasSize(6);
    }
}
