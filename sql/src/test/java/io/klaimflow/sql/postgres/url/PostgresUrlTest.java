package io.klaimflow.sql.postgres.url;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.runtime.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresUrlTest {
    @TempDir
    Path home;

    /** @param variables as a shell has them, with spaces between */
    private PostgresUrl parse(String text, String variables) {
        Map<String, String> environment = new HashMap<>(Map.of("HOME", home.toString()));
        Stream.of(variables.split(" +"))
                .filter(pair -> !pair.isEmpty())
                .forEach(pair -> environment.put(pair.split("=", 2)[0], pair.split("=", 2)[1]));
        return PostgresUrl.parse(text, environment);
    }

    private static String spell(PostgresUrl url) {
        return String.join(" ", url.jdbcUrls()).replace("jdbc:postgresql://", "") + " "
                + new TreeMap<>(url.properties());
    }

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        postgres://app:a%40b+c@DB/shop                      | ~~ | db:5432/shop {password=a@b+c, user=app}
        jdbc:postgresql://db:1/shop?user=app&password=a+b   | ~~ | db:1/shop {password=a b, user=app}
        postgresql://app@a:1,[::1],c:3                      | ~~ | a:1/app [::1]:5432/app c:3/app {user=app}
        postgresql:///shop?host=a,b&port=7&user=app         | ~~ | a:7/shop b:7/shop {user=app}
        postgresql+psycopg://db/shop                        | ~~ | db:5432/shop {}
        postgis://db/shop?serverVersion=15&charset=utf8                                   | ~~ | db:5432/shop {}
        host=db dbname = 'my shop' password='it\\'s'        | ~~ | db:5432/my%20shop {password=it's}
        hostaddr=::1 dbname=shop                            | ~~ | [::1]:5432/shop {}
        postgres://                                         | PGHOST=db PGPORT=7 PGUSER=app PGDATABASE=shop PGPASSWORD=x | db:7/shop {password=x, user=app}
        postgres://me:mine@db:1/shop                        | PGHOST=b PGPORT=7 PGUSER=app PGPASSWORD=x | db:1/shop {password=mine, user=me}
        jdbc:postgresql://db/shop                           | PGPORT=7 PGUSER=app PGSSLMODE=require | db:5432/shop {sslmode=require}
        postgres://db/shop                                  | PGSSLMODE=verify-full PGCHANNELBINDING=require | db:5432/shop {channelBinding=require, sslmode=verify-full}
        postgres://db/shop?sslmode=disable                  | PGSSLMODE=verify-full | db:5432/shop {sslmode=disable}
        postgres://db/shop?ssl=true                         | PGSSLMODE=disable | db:5432/shop {sslmode=verify-full}
        postgres://db/shop                                  | PGREQUIRESSL=1 | db:5432/shop {sslmode=require}
        postgres://db/shop?ssl=                             | ~~ | db:5432/shop {sslmode=verify-full}
        postgres://db/shop?ssl=true&sslmode=require         | ~~ | db:5432/shop {sslmode=require}
        postgres://db/shop?ssl=true&sslmode=disable         | ~~ | db:5432/shop {sslmode=require}
        postgres://db/shop?ssl=false&sslmode=disable        | ~~ | db:5432/shop {sslmode=disable}
        postgres://db/shop?sslmode=require&sslrootcert=ca   | ~~ | db:5432/shop {sslmode=verify-ca, sslrootcert=ca}
        postgres://db/shop?sslrootcert=system               | SSL_CERT_FILE=all | db:5432/shop {sslmode=verify-full, sslrootcert=all}
        postgres://db/shop?sslmode=require&sslaccept=strict | ~~ | db:5432/shop {sslmode=verify-full}
        postgres://db/shop?sslmode=require&channel_binding=require&options=endpoint%3Dep | ~~ | db:5432/shop {channelBinding=require, options=endpoint=ep, sslmode=require}
        postgres://db/shop?schema=K&pgbouncer=true&connection_limit=1 | ~~ | db:5432/shop {currentSchema="K"}
        postgres://db/shop?connect_timeout=3&application_name=me&target_session_attrs=read-write | ~~ | db:5432/shop {ApplicationName=me, connectTimeout=3}
        jdbc:postgresql://db/shop?prepareThreshold=0&targetServerType=primary | ~~ | db:5432/shop {prepareThreshold=0}
        """)
    void eachFormMeansWhatItDoesToItsOwnClient(String text, String variables, String meaning) {
        assertThat(PostgresUrl.isOne(text)).isTrue();
        assertThat(spell(parse(text, variables))).isEqualTo(meaning);
    }

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
        postgres://a:hunter2@db/shop?sslMode=verify-full       | ~~ | the parameter sslMode is unknown; did you mean `sslmode`
        postgres://a:hunter2@db/shop?sslmode=hunter2           | ~~ | sslmode can only be disable, allow
        postgres://a:hunter2@db/shop                           | PGSSLMODE=verify | PGSSLMODE can only be
        postgres://a:hunter2@db/shop?sslmode=                  | ~~ | sslmode can only be
        postgres://a:hunter2@db/shop?sslcrl=x                  | ~~ | sslcrl cannot be honoured
        postgres://a:hunter2@db/shop                           | PGSSLCRL=x | PGSSLCRL cannot be honoured
        postgres://db/shop?ssl_min_protocol_version=TLSv1.3    | ~~ | ssl_min_protocol_version can only be
        postgres://db/shop?sslcertmode=require                 | ~~ | sslcertmode can only be
        postgres://db/shop?sslrootcert=system&sslmode=require  | ~~ | needs sslmode=verify-full
        postgres://db/shop?sslnegotiation=direct               | ~~ | needs sslmode=require
        postgres://db/shop?target_session_attrs=standby        | ~~ | target_session_attrs can only be
        postgres://db/shop?connect_timeout=soon                | ~~ | whole number of seconds
        postgres://db/shop?schema=a&currentSchema=b            | ~~ | contradicts
        postgres://a:hunter2@/shop?host=/var/run/postgresql    | ~~ | Unix socket
        postgres://%2Fvar%2Frun%2Fpostgresql/shop              | ~~ | Unix socket
        dbname=shop password=hunter2                           | ~~ | Unix socket
        host=db hostaddr=127.0.0.1                             | ~~ | hostaddr cannot be honoured
        host=a,b,c port=1,2                                    | ~~ | one port, or one for each host
        host=db password=two hunter2                           | ~~ | single quotes
        postgres://a:hunter2/x@db/shop                         | ~~ | write / as %2F
        postgres://db:70000/shop                               | ~~ | looks like postgres://
        service=shop                                           | ~~ | cannot be read
        """)
    void whatCannotBeHonouredIsRefusedByNameAndWithoutASecret(String text, String variables, String message) {
        assertThatThrownBy(() -> parse(text, variables))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aServiceComesBetweenTheTextAndTheEnvironment() throws IOException {
        Files.writeString(home.resolve(".pg_service.conf"), """
                [other]
                host=elsewhere
                [shop]
                # The primary.
                host=db
                port=1
                user=service
                [last]
                dbname=last
                """);

        assertThat(spell(parse("user=me", "PGSERVICE=shop PGPORT=2 PGDATABASE=shop")))
                .isEqualTo("db:1/shop {user=me}");
        assertThatThrownBy(() -> parse("service=shpo", "")).hasMessageContaining("has no [shpo]");
    }

    @Test
    void aRootCertificateAtItsUsualPlaceIsChecked() throws IOException {
        Path root = Files.createFile(
                Files.createDirectory(home.resolve(".postgresql")).resolve("root.crt"));

        assertThat(parse("postgres://db/shop?sslmode=require", "").properties())
                .isEqualTo(Map.of("sslmode", "verify-ca", "sslrootcert", root.toString()));
    }

    @Test
    void anAddressHasNoSecret() {
        assertThat(parse("host=db user=app dbname=shop password=hunter2 sslpassword=hunter2 sslmode=require", "")
                        .address())
                .isEqualTo("postgres://app@db:5432/shop?sslmode=require");
    }
}
