package io.klaimflow.connectors.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormBodyTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            a=1&b=x+y%2B%C3%A6&c&&d=e=f       => {"a":"1","b":"x y+æ","c":"","d":"e=f"}
            a=1&a=2&b[]=3&c%5B1%5D=y&c[0]=x   => {"a":["1","2"],"b":["3"],"c":["x","y"]}
            a[b][0][c]=1&a[7]=2&0=x&e[=æ      => {"0":"x","a":{"7":"2","b":[{"c":"1"}]},"e[":"æ"}
            """)
    void parses(String form, String json) {
        assertThat(Json.write(FormBody.parse(form, ""))).isEqualTo(json);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a=%E6", "a=100%", "a=%00", "a=1&a[b]=2"})
    void refusesWhatItWouldHaveToChange(String form) {
        assertThatThrownBy(() -> FormBody.parse(form, "")).isInstanceOf(Failure.class);
    }

    @Test
    void aDeepNameIsPastTheLimit() {
        assertThatThrownBy(() -> FormBody.parse("a" + "[b]".repeat(100_000) + "=1", ""))
                .isInstanceOf(Failure.class);
    }
}
