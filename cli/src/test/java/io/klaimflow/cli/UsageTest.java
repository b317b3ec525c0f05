package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.cli.output.ExitStatus;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest extends CommandTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "check",
                "plan",
                "run",
                "put",
                "get",
                "status",
                "dead list",
                "dead retry",
                "dead drop",
                "waiting list",
                "waiting cancel",
                "accept-gap"
            })
    void everyCommandIsListedAndHasHelp(String command) {
        assertThat(ok("--help").out()).contains("  " + command + "  ");
        assertThat(ok((command + " --help").split(" ", -1)).out())
                .contains("klaim " + command, "--store", "--site", "--config");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            stauts                              => did you mean `status`
            dead retyr 1                        => did you mean `dead retry`
            --store x.db status                 => the command comes first
            run                                 => PROGRAM
            run p.klaim --drian                 => did you mean `--drain`
            run missing.klaim                   => cannot read missing.klaim: no such file
            run p.klaim --batch 0               => --batch needs a whole number, from 1
            run p.klaim --lanes many            => --lanes needs a whole number
            run p.klaim --checkpoint -1         => --checkpoint
            run p.klaim --engine flink          => --engine is one of direct, storm
            run p.klaim --guarantee twice       => exactly-once, at-least-once, at-most-once
            run p.klaim --linger 5              => --linger needs a duration
            run p.klaim --advance soon          => --advance needs a duration
            run p.klaim --crash-at 4            => LINE:N
            run p.klaim --fail-at 4:0           => counted from 1
            run p.klaim --fail-at 1:1           => line 1
            run p.klaim --load main             => --load needs SPACE=FILE
            run p.klaim --load mian=p.klaim     => did you mean `main`
            run p.klaim --load main=none.jsonl  => cannot read none.jsonl: no such file
            run p.klaim --print s2              => does not declare
            run p.klaim --format xml            => --format is one of jsonl, csv, table
            run p.klaim --site s1               => --site needs LOCALITY=URL
            run p.klaim --site s1=a --site s1=b => twice
            plan p.klaim --format svg           => text, dot, mermaid
            put a;b --tuple 1                   => cannot name a locality
            put main --tuple []                 => at least one field
            put main .                          => cannot read .
            get main (!x,                       => template:1:5
            get main --limit 0                  => --limit needs a whole number
            dead retry                          => either ids or --all
            dead drop 1 --all                   => either ids or --all
            dead drop one                       => is not an id
            dead drop there:1                   => there is no site 'there'
            waiting cancel 1 --line 4           => go with --all
            """)
    void wrongUsageIsRefusedBeforeAnyStoreIsMade(String command, String message) throws IOException {
        write("p.klaim", FIRST_FIELD);

        assertThat(refused(command.split(" ", -1))).contains(message);
        assertThat(folder.resolve("klaim.db")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "status",
                "get main",
                "dead list",
                "dead retry --all",
                "dead drop 1",
                "waiting",
                "waiting cancel --all"
            })
    void onlyPutAndRunMakeAStore(String command) {
        assertThat(klaim(command.split(" ", -1)).expect(ExitStatus.FAILED).err())
                .contains("klaim.db");
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "status URL",
                "status --site URL",
                "status --stor=URL",
                "put URL",
                "URL",
                "status --site URL?a=b",
                "dead drop URL",
                "check URL"
            })
    void aMisplacedUrlDoesNotShowItsPassword(String command) {
        assertThat(refused(command.replace("URL", "postgres://app:hunter2@127.0.0.1/shop")
                        .split(" ", -1)))
                .doesNotContain("hunter2");
    }

    @Test
    void aStoresUrlWithoutAPasswordIsQuotedWhole() {
        assertThat(refused("status", "postgres://app@127.0.0.1:5432/shop"))
                .contains("postgres://app@127.0.0.1:5432/shop");
    }

    @Test
    void checkPointsAtTheError() throws IOException {
        write("p.klaim", "\uFEFF" + FIRST_FIELD.replace("@s1", "@s2"));

        assertThat(refused("check", "p.klaim")).contains("p.klaim:4:8", "out(x)@s2", "^", "s1");
    }

    @Test
    void aWarningDoesNotFailTheCheck() throws IOException {
        write("p.klaim", "newloc(a : sql).\nread(!x)@a. out(x, x)@a\n");

        assertThat(ok("check", "p.klaim").err()).contains("p.klaim:2:1", "warning");
    }

    @Test
    void aProgramMustBeUtf8AndWithinItsLimit() throws IOException {
        Files.write(folder.resolve("latin.klaim"), "// caf\u00e9\nNil".getBytes(StandardCharsets.ISO_8859_1));
        write("large.klaim", " ".repeat(1 << 20) + "Nil");

        assertThat(refused("check", "latin.klaim")).contains("latin.klaim", "not UTF-8");
        assertThat(refused("check", "large.klaim")).contains("1 MiB");
    }
}
