package io.klaimflow.connectors.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class CredentialsTest {
    @Test
    void anErrorDoesNotRepeatTheSecretsOfAUrlOrAHeader() throws Url.Invalid {
        Request request = new Request(
                "POST",
                Url.parse("http://127.0.0.1/"),
                false,
                Map.of("X-Api-Key", "Key live/12345678==", "Accept", "application/json"),
                new byte[0]);

        assertThat(Credentials.censor(
                        "POST /customers/T0123456789abcdefgh as application/json with live\\/12345678==",
                        request,
                        Credentials.inTarget("/customers/T0123456789abcdefgh?id={a_rather_long_field}")))
                .isEqualTo("POST /customers/*** as application/json with ***");
    }
}
