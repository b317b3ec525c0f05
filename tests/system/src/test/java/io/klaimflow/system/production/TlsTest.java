package io.klaimflow.system.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.Postgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One server has a certificate for {@code localhost}, and the shared one has no TLS. */
@SystemTest
class TlsTest {
    @TempDir
    static Path certificates;

    private static Postgres server;
    private static Database database;

    private final Workspace work;

    TlsTest(Workspace work) {
        this.work = work;
        work.export("HOME", work.folder().toString());
        FirstField.write(work);
    }

    @BeforeAll
    static void startServer() throws Exception {
        server = Postgres.start(false);
        database = Database.on(server);
        database.execute("CREATE ROLE app SUPERUSER LOGIN PASSWORD 'hunter2'");
        selfSigned("other");
        database.execute("CREATE ROLE localhost SUPERUSER LOGIN; CREATE SCHEMA client");
        String key = selfSigned("own");
        server.write("server.key", key);
        Files.setPosixFilePermissions(
                Files.writeString(certificates.resolve("own.key"), key), PosixFilePermissions.fromString("rw-------"));
        server.write("server.crt", Files.readString(certificates.resolve("own")));
        server.write(
                "pg_hba.conf",
                "host all postgres 127.0.0.1/32 trust\nhostssl all app 127.0.0.1/32 scram-sha-256\nhostssl all localhost 127.0.0.1/32 cert\n");
        server.set("ssl_ca_file", "server.crt");
        server.set("ssl", "on");
        while (!database.column("SHOW ssl").equals(List.of("on"))) {
            Thread.sleep(20);
        }
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    /** Writes the certificate to a file of that name, and gives its key. */
    private static String selfSigned(String name) throws Exception {
        Path file = certificates.resolve(name + ".p12");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        command.addAll(List.of(
                "-genkeypair -keyalg EC -alias key -dname CN=localhost -storepass secret -keystore".split(" ", -1)));
        command.add(file.toString());
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(file.toFile(), "secret".toCharArray());
        Files.writeString(
                certificates.resolve(name),
                pem("CERTIFICATE", keys.getCertificate("key").getEncoded()));
        return pem("PRIVATE KEY", keys.getKey("key", "secret".toCharArray()).getEncoded());
    }

    private static String pem(String label, byte[] bytes) {
        return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
                .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes));
    }

    private Result run(String url, String query, String variable) {
        if (!variable.isEmpty()) {
            work.export(variable.split("=", 2)[0], variable.split("=", 2)[1].replace("$", certificates + "/"));
        }
        return work.klaim(FirstField.DRAIN, "--store", url + "?" + query.replace("$", certificates + "/"));
    }

    private static String url(String host) {
        return database.url().replace("postgres@127.0.0.1", "app:hunter2@" + host);
    }

    /** The role can log in over TLS alone. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            localhost | sslmode=verify-full&sslrootcert=$own    | ''
            localhost | sslrootcert=$own                        | PGSSLMODE=verify-full
            localhost | sslrootcert=system                      | SSL_CERT_FILE=$own
            127.0.0.1 | sslmode=require&sslrootcert=$own        | ''
            127.0.0.1 | sslmode=require&channel_binding=require | ''
            127.0.0.1 | ''                                      | ''
            """)
    void aDemandThatIsMetConnects(String host, String query, String variable) {
        run(url(host), query, variable).succeeds();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            127.0.0.1 | sslmode=verify-full&sslrootcert=$own | ''                   | for another name
            localhost | sslmode=require&sslrootcert=$other   | ''                   | not signed by an authority
            localhost | sslmode=require                      | PGSSLROOTCERT=$other | not signed by an authority
            localhost | sslrootcert=system                   | ''                   | not signed by an authority
            localhost | sslmode=verify-ca&sslrootcert=$none  | ''                   | sslrootcert=system
            localhost | sslmode=disable                      | ''                   | no encryption
            localhost | password=wrong                       | ''                   | password authentication failed
            """)
    void oneThatCanNeverBeMetStopsTheRunWithOneMessage(String host, String query, String variable, String message) {
        assertOneMessage(run(url(host), query, variable), message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                      | PGSSLMODE=verify-full    | does not support SSL
            ssl=true                | ''                       | does not support SSL
            sslrootcert=system      | ''                       | does not support SSL
            channel_binding=require | ''                       | hannel binding
            ''                      | PGCHANNELBINDING=require | hannel binding
            sslMode=verify-full     | ''                       | did you mean `sslmode`
            """)
    void noDemandFallsBackToPlainText(String query, String variable, String message) {
        assertOneMessage(run(Postgres.shared().newDatabase(), query, variable), message);
    }

    @Test
    void aClientsKeyIsUsedOrRefusedWithTheFormThatItNeeds() {
        String url = database.url().replace("postgres@127.0.0.1", "localhost@localhost");
        String query = "sslmode=verify-full&sslrootcert=$own&sslcert=$own&sslkey=$own.key";

        assertOneMessage(run(url, query, ""), "pemKeyAlgorithm=EC");
        run(url, query + "&pemKeyAlgorithm=EC&currentSchema=client", "").succeeds();
    }

    @Test
    void aCertificateForAnotherNameBringsNoLineOfTheDriversLog() throws Exception {
        String url = url("127.0.0.1") + "?sslmode=verify-full&sslrootcert=" + certificates.resolve("own");

        assertOneMessage(work.spawn(FirstField.DRAIN, "--store", url).result(), "for another name");
    }

    private static void assertOneMessage(Result result, String message) {
        assertThat(result.status()).as(result.err()).isIn(1, 2);
        assertThat(result.messages())
                .singleElement()
                .asString()
                .contains(message)
                .doesNotContain("hunter2");
    }
}
