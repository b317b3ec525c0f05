package io.klaimflow.runtime.instance;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Json;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SecretMaskTest {
    private final SecretMask mask = new SecretMask(Set.of("s", "key"), Json.parseFields("""
            {"s": "hunter2\\n!", "subs": [{"key": "swordfish", "id": 1}, {"key": null}], "copy": "Bearer swordfish"}"""));

    @Test
    void secretsAreHiddenByNameAndInTheirCopies() {
        assertThat(mask.bindings()).isEqualTo(Json.parseFields("""
                {"s": "***", "subs": [{"key": "***", "id": 1}, {"key": null}], "copy": "Bearer ***"}"""));
    }

    @Test
    void aMessageLosesThemWholeEscapedOrCutShort() {
        assertThat(mask.text("got \"hunter2\\n!\" and {\"key\":\"swordf..., not a sword"))
                .isEqualTo("got \"***\" and {\"key\":\"***..., not a sword");
    }

    @Test
    void aSigningSecretIsKnownByItsPrefix() {
        assertThat(new SecretMask(Set.of(), Map.of()).text("(\"whsec_a2V5+/==\")"))
                .isEqualTo("(\"***\")");
    }
}
