package io.klaimflow.cli.options;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.cli.CommandTest;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.site.Service.Policy;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.sql.SqlDriver;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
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

        Config config = new ConfigFile(
                        folder.resolve("klaim.toml"), "klaim.toml", Map.of("V", "a@b/ &", "HOST", "db:5433"))
                .read();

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

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
    timeuot = "hunter2"                   => unknown key 'sites.s.timeuot'; did you mean `timeout`
    table = "hunter2"                     => the keys of this kind of site are: url, method, headers
    method = "hunter2"                    => sites.s.method must be one of POST, GET
    guarantee = "hunter2"                 => must be one of exactly-once, at-least-once, at-most-once
    timeout = 10                          => sites.s.timeout must be a duration
    timeout = "0s"                        => sites.s.timeout must be from 1ms to 1d
    backoff = "hunter2"                   => sites.s.backoff must be a duration
    attempts = 0                          => sites.s.attempts must be a whole number from 1
    attempts = [1]                        => sites.s.attempts must be a whole number from 1
    concurrency = 1.5                     => sites.s.concurrency must be a whole number from 1
    concurrency = nan                     => sites.s.concurrency must be a whole number from 1
    rate = "0/s"                          => sites.s.rate must be calls in a unit of time
    max_reply = "9MiB"                    => sites.s.max_reply must be a size from 1B to 8MiB
    idempotency_quoted = "hunter2"        => sites.s.idempotency_quoted must be true or false
    idempotency_header = "a: hunter2"     => sites.s.idempotency_header has a header name that is not valid
    headers = "hunter2"                   => sites.s.headers must be a table
    headers.A = "hunter2\\nB: 1"        => sites.s.headers.A must be printable ASCII
    headers.A = "hunter2${MISSING}"       => sites.s.headers.A needs the environment variable MISSING
    headers."A: hunter2" = ""             => sites.s.headers has a header name that is not valid
    headers.Host = "hunter2"              => cannot name Host
    headers.idempotency-key = "hunter2"   => carries each call's own key
    headers = { A = "hunter2", a = "" }   => sites.s.headers.a is given twice
    body = "hunter2"                      => sites.s.body must be one of json, form, text
    retry_on = [503, "hunter2"]           => sites.s.retry_on must be a list of statuses
    sign = "hunter2"                      => sites.s.sign must be a table with the keys secret
    sign.secret = "hunter2!"              => sites.s.sign.secret must be base64
    oauth2.client_secert = "hunter2"      => unknown key 'sites.s.oauth2.client_secert'; did you mean `client_secret`
    oauth2.client_secret = "hunter2"      => sites.s.oauth2.token_url must be given
    allow_hosts = ["hunter2"]             => is only for a url that comes from the request
    """)
    void aWrongSettingOfAServiceIsNamedWithoutItsValue(String setting, String message) throws IOException {
        write("klaim.toml", "[sites.s]\nurl = \"http://localhost/\"\n" + setting);

        assertThat(refused("status")).contains("klaim.toml", message).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
    https://{host}/hunter2          => only in its path and in the values of its query
    https://localhost:{p}/hunter2   => only in its path and in the values of its query
    https://localhost/hunter2?{k}=1 => only in its path and in the values of its query
    https://localhost/hunter2/{id   => is not valid: illegal character in path
    https://localhost/hunter2%      => is not valid: malformed escape pair
    https://localhost/hunter2#top   => write it as %23
    https://a:hunter2/x@localhost/  => is not valid
    https://localhost:99999/hunter2 => port must be from 1 to 65535
    https:///hunter2                => needs a host
    https://a_b/hunter2             => has a _ in its host
    java:hunter2 b                  => must name a class
    ftp://a:hunter2@localhost       => Other sites start with
    """)
    void aWrongUrlIsNamedWithoutItsText(String url, String message) {
        assertThat(refused("status", "--site", "s=" + url))
                .contains("the url of the site s", message)
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
    ''                                     => must list the hosts that may be called
    allow_hosts = []                       => must list the hosts that may be called
    allow_hosts = ["https://example.com"]  => must be a list of hosts
    allow_hosts = ["*example.com"]         => must be a list of hosts
    """)
    void aUrlFromTheRequestNeedsItsHosts(String setting, String message) throws IOException {
        write("klaim.toml", "[sites.s]\nurl = \"{url}\"\n" + setting);

        assertThat(refused("status")).contains("sites.s.allow_hosts " + message);
    }

    @Test
    void settingsAreAPlainValueThatShowsSecretsOnlyAsJson() throws IOException {
        write("klaim.toml", """
      [sites.billing]
      url = "https://localhost/{id}?key=${TOKEN}"
      headers = { A = "Bearer ${TOKEN}", B = "$${kept}", c.d = 1 }
      guarantee = "at-most-once"
      attempts = "${N}"
      backoff = "2s"
      concurrency = 3
      rate = "120/m"
      [sites.customers]
      table = "crm.Customer"
      """);
        Config file = new ConfigFile(folder.resolve("klaim.toml"), "klaim.toml", Map.of("TOKEN", "hunter2&", "N", "5"))
                .read();
        Settings settings = new Settings("hunter2.db", file.sitesWith(Map.of()));

        Settings shipped = Settings.fromJson(settings.toJson());

        assertThat(shipped).isEqualTo(settings).asString().doesNotContain("hunter2");
        assertThat(shipped.sites().get(0).url()).isEqualTo("https://localhost/{id}?key=hunter2%26");
        assertThat(shipped.sites().get(0).table("headers"))
                .isEqualTo(Map.of("A", "Bearer hunter2&", "B", "${kept}", "c.d", "1"));
        try (Sites sites = new Sites(new SqlDriver(), shipped, getClass().getClassLoader())) {
            assertThat(sites.endpoints().service("billing").policy())
                    .isEqualTo(new Policy(
                            Optional.of(Guarantee.AT_MOST_ONCE),
                            OptionalInt.of(5),
                            Duration.ofSeconds(2),
                            3,
                            Duration.ofMillis(500)));
            assertThat(sites.endpoints().table("customers")).isEqualTo("crm.Customer");
            assertThat(sites.siteOf("customers")).isEqualTo(Sites.DEFAULT);
        }
    }

    @Test
    void aFlagOfAnotherKindKeepsOnlyTheSettingsThatStillApply() throws IOException {
        write(
                "klaim.toml",
                "[sites.s]\nurl = \"https://localhost\"\nheaders.A = \"${UNSET}\"\nattempts = 2\nmisspelt = 1\n");

        List<SiteSettings> sites = new ConfigFile(folder.resolve("klaim.toml"), "klaim.toml", Map.of())
                .read()
                .sitesWith(Map.of("s", "java:Fake"));

        assertThat(sites.get(0).values()).containsOnlyKeys("url", "attempts", "misspelt");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
    sql     => url = "https://localhost" => the site of s is a service, but line 1 declares another kind
    sql     => table = "t"               => the site of s is a table, but line 1 declares another kind
    service => url = "s.db"              => the site of s is a database, but line 1 declares another kind
    service => ''                        => [sites.s] needs a url
    service => attempts = 2              => [sites.s] needs a url
    service => url = "java:None"         => the class None of the site s is not found
    """)
    void aSiteThatCannotServeItsLocalityIsRefusedBeforeAStoreIsMade(String kind, String setting, String message)
            throws IOException {
        write("p.klaim", "newloc(s : " + kind + "). out(1)@s");
        write("klaim.toml", "[sites.s]\n" + setting);

        assertThat(refused("run", "p.klaim", "--drain")).contains(message);
        assertThat(folder.resolve("klaim.db")).doesNotExist();
    }

    @Test
    void theClassPathIsSpeltAsForJava() throws IOException {
        write("lib/b.jar", "");
        write("lib/a.jar", "");
        write("lib/notes.txt", "");
        write("classes/A.class", "");

        assertThat(Classpath.entries(List.of("classes" + File.pathSeparator + "lib/*"), folder::resolve))
                .containsExactly(folder.resolve("classes"), folder.resolve("lib/a.jar"), folder.resolve("lib/b.jar"));
        assertThat(refused("status", "--classpath", "none.jar")).contains("'none.jar', which does not exist");
    }

    @Test
    void aNamedFileMustExist() {
        assertThat(refused("status", "--config", "none.toml")).contains("cannot read none.toml: no such file");
    }
}
