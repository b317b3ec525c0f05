package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigurationTest extends CommandTest {
    @Test
    void aFlagWinsOverTheEnvironmentAndThatOverTheFile() throws IOException {
        write("klaim.toml", "store = \"file.db\"");
        ok("put", "s", "--tuple", "1");
        env.put("KLAIM_STORE", "env.db");
        ok("put", "s", "--tuple", "2");
        ok("put", "s", "--tuple", "3", "--store", "flag.db");

        assertThat(ok("get", "s", "--store", "file.db").lines()).containsExactly("[1]");
        assertThat(ok("get", "s", "--store", "env.db").lines()).containsExactly("[2]");
        assertThat(ok("get", "s", "--store", "flag.db").lines()).containsExactly("[3]");
    }

    @Test
    void pathsInTheFileStartAtItsFolder() throws IOException {
        write("etc/shop.toml", "[sites.audit]\nurl = \"${PART}.db\"\n");
        env.put("PART", "audit$1");
        ok("put", "audit", "--tuple", "1", "--config", "etc/shop.toml");

        assertThat(ok("get", "audit", "--site", "audit=etc/audit$1.db").lines()).containsExactly("[1]");
    }

    @Test
    void anOverriddenSettingNeedsNoVariables() throws IOException {
        write("klaim.toml", "store = \"${UNSET}\"\n[sites.s]\nurl = \"${UNSET}\"\n");

        ok("put", "s", "--tuple", "1", "--store", "a.db", "--site", "s=b.db");

        assertThat(folder.resolve("b.db")).exists();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            postgres://app:${V}@db/shop            => postgres://app:a%40b%2F%20%26@db/shop
            jdbc:postgresql://db/shop?password=${V} => jdbc:postgresql://db/shop?password=a%40b%2F%20%26
            postgres://app@${HOST}/shop            => postgres://app@db:5433/shop
            postgres://${HOST}/shop                => postgres://db:5433/shop
            """)
    void variablesAreEncodedWhereTheyAreData(String given, String expanded) throws IOException {
        write("klaim.toml", "store = \"" + given + "\"");

        Config config =
                ConfigFile.read(folder.resolve("klaim.toml"), "klaim.toml", Map.of("V", "a@b/ &", "HOST", "db:5433"));

        assertThat(config.store().orElseThrow().get()).isEqualTo(expanded);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            stroe = "hunter2"                 => unknown key 'stroe'; did you mean `store`
            sites.a.ulr = "hunter2"           => unknown key 'sites.a.ulr'; did you mean `url`
            [sites.a]                         => [sites.a] needs a url
            sites.a = "hunter2"               => sites.a must be a table
            sites."a b".url = "hunter2"       => cannot name a locality
            store = 5                         => store must be a string
            store = "hunter2${MISSING}"       => environment variable MISSING
            store = "hunter2${oops"           => ${NAME}
            store = postgres://a:hunter2@b/c  => klaim.toml:1:
            """)
    void aWrongFileIsRefusedWithoutQuotingValues(String toml, String message) throws IOException {
        write("klaim.toml", toml);

        assertThat(refused("status")).contains("klaim.toml", message).doesNotContain("hunter2");
    }

    @Test
    void aNamedFileMustExist() {
        assertThat(refused("status", "--config", "none.toml")).contains("cannot read none.toml: no such file");
    }
}
