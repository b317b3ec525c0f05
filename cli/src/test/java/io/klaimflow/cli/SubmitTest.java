package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.cli.options.PlanFlags;
import io.klaimflow.cli.options.SiteOptions;
import io.klaimflow.cli.options.WorkerSites;
import io.klaimflow.cli.output.CliEnvironment;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.Run;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.sql.SqlDriver;
import io.klaimflow.storm.WorkerVariables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@code submit} and {@code stop} do short of a cluster. The module {@code tests/cluster} has the rest. */
class SubmitTest extends CommandTest {
    private static final String STORE = "postgres://app:hunter2@127.0.0.1/shop";

    @BeforeEach
    void writeProgram() throws IOException {
        write("p.klaim", FIRST_FIELD);
        env.put("HOME", folder.toString());
    }

    @Test
    void sqliteIsRefusedWithTheReasonAndNoFileIsMade() {
        assertThat(refused("submit", "p.klaim"))
                .contains("the default store is the SQLite file", "between machines", "--store postgres://");
        assertThat(refused("submit", "p.klaim", "--store", STORE, "--site", "s1=far.db"))
                .contains("the site of s1 is the SQLite file", "--site s1=postgres://");
        assertThat(folder.toFile().list()).containsExactly("p.klaim");
    }

    @Test
    void theClusterMustBeNamedProperly() throws IOException {
        assertThat(refused("stop", "p")).contains("no Storm cluster is named");
        assertThat(refused("stop", "p", "--nimbus", "http://host/")).contains("--nimbus needs HOST:PORT");
        assertThat(refused("stop", "p", "--nimbus", "host:70000")).contains("the port of --nimbus");
        assertThat(refused("stop", "p", "--storm-config", "none.yaml")).contains("'none.yaml', which is no file");
        write(".storm/storm.yaml", "password: [hunter2");
        assertThat(refused("stop", "p")).contains("storm.yaml cannot be read").doesNotContain("hunter2");
        write(".storm/storm.yaml", "nimbus.thrift.port: hunter2");
        assertThat(refused("stop", "p")).contains("nimbus.thrift.port").doesNotContain("hunter2");
    }

    @Test
    void aNimbusThatHangsUpIsNamed() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            new Thread(() -> {
                        try {
                            while (true) {
                                server.accept().close();
                            }
                        } catch (IOException closed) {
                            // The test is over.
                        }
                    })
                    .start();
            String address = "127.0.0.1:" + server.getLocalPort();

            assertThat(klaim("stop", "p", "--nimbus", address)
                            .expect(ExitStatus.FAILED)
                            .err())
                    .contains("no Nimbus", address);
        }
    }

    @Test
    void aJarThatIsNoTopologyIsRefused() throws IOException {
        write("other.jar", "");
        assertThat(refused("submit", "p.klaim", "--store", STORE, "--nimbus", "127.0.0.1", "--jar", "other.jar"))
                .contains("other.jar is missing or is no topology jar");
    }

    @Test
    void aWorkerFillsInTheVariablesThatAreLeftToItAsTheCommandWouldHave() throws IOException {
        write("klaim.toml", """
store = "postgres://app:${PASSWORD}@db/${NAME}"
[sites.s1]
url = "${WHOLE}"
[sites.billing]
url = "https://billing.example/?key=${PASSWORD}"
headers = { Authorization = "Bearer ${PASSWORD}" }
""");
        Map<String, String> secret = Map.of("PASSWORD", "hunter2 @/\"\\%", "WHOLE", "postgres://u:hunter2@other/db");
        env.putAll(secret);
        env.put("NAME", "shop");
        CliEnvironment environment = new CliEnvironment(in, System.out, System.err, env, folder, false, false);
        WorkerVariables variables = new WorkerVariables(List.of("PASSWORD", "WHOLE"));

        Settings sent = new SiteOptions().settings(environment, variables.placeholders());
        variables.requireUsed(sent);
        String packed = sent.toJson();

        assertThat(packed).doesNotContain("hunter2");
        assertThat(variables.unpack(packed, secret).toJson())
                .isEqualTo(new SiteOptions().settings(environment, Map.of()).toJson());
        assertThatThrownBy(() -> variables.unpack(packed, Map.of()))
                .hasMessageContaining("the worker's environment lacks PASSWORD");
    }

    @Test
    void onlyTheProgramsOwnSitesAreSent() {
        Settings all = new Settings(
                STORE,
                Map.of(
                                "s1",
                                "postgres://u@far/db",
                                "a",
                                "postgres://u@far/db",
                                "other",
                                "postgres://u@third/db",
                                "billing",
                                "https://billing.example/")
                        .entrySet()
                        .stream()
                        .map(site -> SiteSettings.of(site.getKey(), site.getValue()))
                        .toList());
        Program program = Klaim.load(FIRST_FIELD);
        try (Sites sites = new Sites(new SqlDriver(), all, getClass().getClassLoader())) {
            Plan plan = Run.preview("p", program, sites, new PlanFlags().plan());

            String packed = WorkerSites.pack(all, plan, new ProgramTexts(List.of(ProgramText.of(program))), sites);

            assertThat(Settings.fromJson(packed).sites())
                    .extracting(SiteSettings::locality)
                    .containsExactlyInAnyOrder("a", "s1");
        }
    }

    @Test
    void aVariableThatIsNotUsedCannotBeLeftToTheWorkers() {
        assertThat(refused("submit", "p.klaim", "--store", STORE, "--worker-env", "PASWORD"))
                .contains("PASWORD, which no setting uses");
        assertThat(refused("submit", "p.klaim", "--store", STORE, "--worker-env", "PASSWORD=hunter2"))
                .doesNotContain("hunter2");
    }
}
