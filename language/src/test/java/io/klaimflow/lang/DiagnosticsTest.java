package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Each case in diagnostics.txt is a title, a program, and all that is said about it. */
class DiagnosticsTest {
    /** Line 1 of every case. */
    static final String LOCALITIES =
            "newloc(main : sql). newloc(log : sql). newloc(prices : table(key id, price)). newloc(jobs : queue(id)). "
                    + "newloc(pay : service). newloc(topic : kafka). newloc(tick : clock(\"0 2 * * *\", \"UTC\")).\n";

    @TestFactory
    Stream<DynamicTest> snapshots() {
        return Stream.of(Programs.resource("diagnostics.txt").split("(?m)^=== "))
                .skip(1)
                .map(snapshot -> {
                    String[] titled = snapshot.split("\n", 2);
                    String[] parts = titled[1].split("(?m)^---\n", 2);
                    return DynamicTest.dynamicTest(titled[0], () -> assertThat(Programs.rendered(LOCALITIES + parts[0]))
                            .isEqualTo(parts[1]));
                });
    }
}
