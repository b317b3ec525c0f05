package io.klaimflow.runtime.program;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.Klaim;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretNamesTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      in(!s, !n)@a. out({secret: s, n: n})@api                                    => s
      in(!sub, !n)@a. out({secret: sub.key, n: n})@api                            => key
      in(!s, !t, !n)@a. let(u = if n > 0 then s else t). out({secret: u})@api      => s t u
      in(!all, !n)@a. each(s = all). out({secret: s, n: n})@api                   => all s
      in(!all, !n)@a. for(r = [{secret: s, n: n} for(s = all)]) { out(r)@api }    => all
      proc P(k, m) { out({secret: k, n: m})@api } in(!s, !n)@a. P(s, n)           => k s
      fun f(k, m) { {secret: k, n: m} } in(!s, !n)@a. out(f(s, n))@api             => s
      in(!s, !n)@a. out(n, s)@b | in(!m, !k)@b. out({secret: k, n: m})@api        => k s
      """)
    void aSecretIsFollowedBackToEveryNameThatHoldsIt(String process, String names) {
        ProgramText text =
                ProgramText.of(Klaim.load("newloc(a : sql). newloc(b : sql). newloc(api : service). " + process));

        assertThat(text.secretNames(Map.of("api", Set.of("secret"))))
                .filteredOn(name -> !name.contains(" "))
                .containsExactlyInAnyOrder((names + " secret").split(" "));
        assertThat(text.secretNames(Map.of("other", Set.of("secret")))).isEmpty();
    }
}
