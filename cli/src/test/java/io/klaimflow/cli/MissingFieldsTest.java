package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MissingFieldsTest extends CommandTest {
    @Test
    void theSummaryNamesEachFieldThatWasNeverThere() throws IOException {
        write("lib.klaim", "\nfun total(order) { order.totl }");
        write("p.klaim", """
                import("lib.klaim"). newloc(orders : sql). newloc(log : sql).
                in(!order)@orders by(order.ID).
                out(order.coupon,
                    order.custmer, total(order), order["\\u001b[2J"], order[lower("Computed")])@log.
                try { fail("no") } catch(e) { out(e.status, e.body, e.tuple, e.in_doubt, e.mesage)@log }
                """);
        put("orders", """
                [{"id": 1, "total": 2}]
                [{"id": 2, "customer": "ann", "total": 3, "coupon": null}]
                """);

        assertThat(ok("run", "p.klaim", "--drain").err().lines().skip(1))
                .containsExactly(
                        "  at line 2 no object had the field `ID`; did you mean `id`?",
                        "  at line 4 no object had the field `custmer`; did you mean `customer`?",
                        "  at line 4 no object had the field `\uFFFD[2J`; they had `coupon`, `customer`, `id`, `total`",
                        "  at line 5 no object had the field `mesage`; did you mean `message`?",
                        "  at line 2 of lib.klaim no object had the field `totl`; did you mean `total`?");
    }

    @Test
    void aStepThatIsOnlyGuessedAtHasSeenNothing() throws IOException {
        write("p.klaim", """
                newloc(orders : sql). newloc(known : sql). newloc(log : sql).
                in(!order)@orders.
                if readp(order.id)@known then let(key = order.extra). read(key)@log
                """);
        put("orders", "[{\"id\": 1}]\n[{\"id\": 2}]\n[{\"id\": 3}]\n");
        assertThat(ok("run", "p.klaim", "--drain").err()).doesNotContain("extra");
    }

    @Test
    void aStoppedRunReportsToo() throws IOException {
        write("p.klaim", "newloc(log : sql). out({name: 1}.nme)@log");
        Result result = klaim(
                new ByteArrayOutputStream(),
                (stop, work) -> {
                    CompletableFuture<Void> stopper = CompletableFuture.runAsync(() -> {
                        klaim("get", "log", "--wait", "1m");
                        stop.run();
                    });
                    work.run();
                    stopper.join();
                },
                "run",
                "p.klaim");
        assertThat(result.err()).contains("stopped after", "at line 1 no object had the field `nme`");
    }
}
