package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.testkit.Postgres;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PutAndGetTest extends CommandTest {
    private static String numbered(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> "[" + i + "," + i % 2 + "]\n")
                .collect(Collectors.joining());
    }

    @Test
    void readsJsonLinesAsPeopleWriteThem() throws IOException {
        write(
                "in.jsonl",
                "\uFEFF[\"æ😀\", 0.10]\r\n\r\n  \n{\"b\": 1, \"a\": null}\n\"text\"\n[[1234567890123456789]]");

        assertThat(ok("put", "s", "in.jsonl", "--tuple", "[true]").err()).contains("5 tuples");

        assertThat(ok("get", "s").lines())
                .containsExactly(
                        "[\"æ😀\",0.1]", "[{\"a\":null,\"b\":1}]", "[\"text\"]", "[[1234567890123456789]]", "[true]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[1,", "[1] [2]", "[]", "a,b", "[\"\\u0000\"]", "[\"\\ud800\"]", "[1e99999]"})
    void aBadLineIsNamedAndNothingIsLoaded(String line) {
        put("s", "[0]");
        pipe(numbered(12_000) + "\n" + line + "\n[1]\n");

        assertThat(refused("put", "s")).contains("standard input, line 12002:");
        assertThat(ok("get", "s").lines()).containsExactly("[0]");
    }

    @Test
    void aBadByteIsBlamedOnItsLine() throws IOException {
        Files.write(folder.resolve("in.jsonl"), "[1]\n[\"caf\u00e9\"]\n".getBytes(StandardCharsets.ISO_8859_1));

        assertThat(refused("put", "s", "in.jsonl")).contains("in.jsonl, line 2: it is not UTF-8");
    }

    @Test
    void anEndlessLineIsRefused() {
        in = new InputStream() {
            @Override
            public int read() {
                return '1';
            }

            @Override
            public int read(byte[] bytes, int offset, int length) {
                Arrays.fill(bytes, offset, offset + length, (byte) '1');
                return length;
            }
        };

        assertThat(refused("put", "s")).contains("line 1", "over the limit");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void matchesLimitsAndTakesAcrossPages(boolean postgres) {
        if (postgres) {
            env.put("KLAIM_STORE", Postgres.shared().newDatabase());
        }
        put("s", numbered(2500));

        assertThat(ok("get", "s").out()).isEqualTo(numbered(2500));
        assertThat(ok("get", "s", "--limit", "1001").out()).isEqualTo(numbered(1001));
        assertThat(ok("get", "s", "(!n:int, 1)", "--take", "--limit", "1249").lines())
                .hasSize(1249)
                .startsWith("[1,1]")
                .endsWith("[2497,1]");
        assertThat(ok("get", "s", "(_, 1.0)").lines()).containsExactly("[2499,1]");
        assertThat(ok("get", "s", "--take").lines()).hasSize(1251);
        assertThat(ok("get", "s").out()).isEmpty();
    }

    @Test
    void concurrentTakersShareNoTuple() {
        env.put("KLAIM_STORE", Postgres.shared().newDatabase());
        put("s", numbered(6000));

        CompletableFuture<Result> other = CompletableFuture.supplyAsync(() -> ok("get", "s", "--take"));
        List<String> taken = new ArrayList<>(ok("get", "s", "--take").lines());
        taken.addAll(other.join().lines());

        assertThat(taken).hasSize(6000).doesNotHaveDuplicates();
    }

    @Test
    void aClosedPipeEndsQuietlyAndLosesNothing() {
        put("s", numbered(2500));
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        int firstPage = numbered(1000).length();

        Result result =
                klaim(pipeThatClosesAfter(firstPage + 5, received), (stop, work) -> work.run(), "get", "s", "--take");

        assertThat(result.expect(ExitStatus.DONE).err()).isEmpty();
        assertThat(received.toString(StandardCharsets.UTF_8)).startsWith(numbered(1000));
        assertThat(ok("get", "s").out()).isEqualTo(numbered(2500).substring(firstPage));
    }

    @Test
    void freshSpacesKeepApart() {
        put("~one", "[1]\n[2, 3]");
        put("~two", "[4]");

        assertThat(ok("get", "~two", "--take").lines()).containsExactly("[4]");
        assertThat(ok("get", "~one").lines()).containsExactly("[1]", "[2,3]");
        assertThat(ok("get", "~one", "(_)").lines()).containsExactly("[1]");
        assertThat(ok("get", "~two").out()).isEmpty();
    }

    @Test
    void waitsForAMatchAndForItsStore() {
        CompletableFuture<Result> waiter =
                CompletableFuture.supplyAsync(() -> ok("get", "s", "(2)", "--wait", "1m", "--take"));
        ok("put", "s", "--tuple", "1");
        ok("put", "s", "--tuple", "2");

        assertThat(waiter.join().lines()).containsExactly("[2]");
        assertThat(klaim("get", "s", "(2)", "--wait", "10ms")
                        .expect(ExitStatus.FAILED)
                        .err())
                .contains("within 10ms");
    }

    @Test
    void aMisspeltSpaceIsNotAnEmptyOne() {
        put("orders", "");

        assertThat(ok("get", "orders").out()).isEmpty();
        assertThat(refused("get", "ordres")).contains("no space 'ordres'", "did you mean `orders`");
    }

    @Test
    void csvKeepsFormulasTextUnlessRaw() {
        put("s", """
                ["=1+1", "+x", "-x", "@x", " =x", "\\tx", -5]
                ["a,b", "say \\"hi\\"", "two\\nlines", "", null, [1, 2], true]
                """);
        String second = "\"a,b\",\"say \"\"hi\"\"\",\"two\nlines\",\"\",,\"[1,2]\",true\n";

        assertThat(ok("get", "s", "--format", "csv").out()).isEqualTo("'=1+1,'+x,'-x,'@x,' =x,\"'\tx\",-5\n" + second);
        assertThat(ok("get", "s", "--format", "csv", "--raw").out())
                .isEqualTo("=1+1,+x,-x,@x,\" =x\",\"\tx\",-5\n" + second);
    }

    @Test
    void aTerminalGetsATable() {
        put("s", "[\"tea\", 5, true]\n[\"日本\", 1200, \"true\"]\n[\"12\"]");
        terminal = true;

        assertThat(ok("get", "s").lines()).containsExactly("tea      5  true", "日本  1200  \"true\"", "\"12\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"jsonl", "csv", "table"})
    void controlCharactersDoNotReachATerminal(String format) {
        put("s", "[\"\\u001b[2J\\u009b\\u007f\\u202e\\r\"]");
        terminal = true;

        assertThat(ok("get", "s", "--format", format).out())
                .contains("\\u001b[2J\\u009b\\u007f\\u202e")
                .matches("[ -~]+\n");
    }
}
