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

    @Test
    void norDoesASuccessRepeatTheSitesOwnTokenButItKeepsShortWordsAndTheProgramsValues() throws Url.Invalid {
        Request request = new Request(
                "POST",
                Url.parse("http://127.0.0.1/"),
                false,
                Map.of(
                        "Authorization",
                        "Bearer 0123456789abcdefgh",
                        "Cookie",
                        "language=en",
                        "X-Token",
                        "the-programs-own-value"),
                new byte[0]);

        assertThat(Credentials.censorData(
                        "0123456789abcdefgh language the-programs-own-value", request, name -> !name.equals("X-Token")))
                .isEqualTo("*** language the-programs-own-value");
    }
}
