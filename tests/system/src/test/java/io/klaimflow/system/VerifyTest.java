package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@SystemTest
class VerifyTest {
    private static final String HOLDS = "Nothing was repeated or lost.";
    private static final String FIRST_FIELD =
            "./klaim verify examples/first-field/first-field.klaim --load main=examples/first-field/main.jsonl";

    @ParameterizedTest
    @MethodSource("io.klaimflow.system.ExamplesTest#examples")
    @Slow
    void everyExampleHolds(String example, Workspace work) throws Exception {
        String commands = String.join("\n", ExamplesTest.commandsFor(example));
        String flags = Pattern.compile("--(load|site|config) \\S+")
                .matcher(commands)
                .results()
                .map(MatchResult::group)
                .distinct()
                .collect(Collectors.joining(" "));

        if (example.equals("checkout")) {
            // Its script makes the data, and a bank that answers.
            work.write("customers.jsonl", "[\"0017\", \"North Bakery\", \"card-17\"]\n");
            work.write("confirmations.jsonl", "[\"ch-1\", \"settled\"]\n");
            flags =
                    "--load orders=examples/checkout/orders.csv --load customers=customers.jsonl --load confirmations=confirmations.jsonl"
                            + " --site invoices=accounts.db --reply bank=[201,{\"charge\":\"ch-1\"}]";
        } else if (example.equals("live-copy")) {
            work.write(
                    "changes.jsonl",
                    Stream.of("insert", "update", "delete")
                            .map(op -> "[\"" + op + "\", 1, \"tea\", 4, \"2027-01-01T10:00:00Z\"]\n")
                            .collect(Collectors.joining()));
            flags = "--load orders=changes.jsonl --site copy=copy.db --site hourly=copy.db";
        } else if (example.equals("payments")) {
            work.write("orders.jsonl", "[1, \"ada\", 250]\n");
            work.write("events.jsonl", "[\"e-1\", {\"type\": \"paid\", \"data\": {\"object\": {\"id\": \"ch-1\"}}}]\n");
            flags = "--load orders=orders.jsonl --load events=events.jsonl --reply provider=[200,{\"id\":\"ch-1\"}]";
        }

        Result result = new Checkout(work)
                .run("./klaim verify examples/%s/%1$s.klaim %s".formatted(example, flags))
                .succeeds();

        assertThat(result.out()).contains(HOLDS);
        assertThat(result.err().lines())
                .as("notes beside a CSV file's types")
                .allMatch(line -> line.startsWith("Columns of "));
    }

    @ParameterizedTest
    @CsvSource({"at-least-once, repeated, lost", "at-most-once, lost, repeated"})
    void aWeakerGuaranteeIsFoundOut(String guarantee, String found, String notFound, Workspace work) throws Exception {
        Result result = new Checkout(work).run(FIRST_FIELD + " --checkpoint tuple --guarantee " + guarantee);

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out())
                .contains(
                        "  " + found + " at line 4, out(x)@s1: [\"a\"]\n",
                        "the process dies just",
                        "progress: txid 1, done 3")
                .doesNotContain("  " + notFound);
    }

    @Test
    @Slow
    void orderTimeAndChanceRaiseNoAlarm(Workspace work) {
        work.write("race.klaim", """
            newloc(jobs : sql). newloc(prize : sql). newloc(log : sql).
            out("cup")@prize
            | in(!job)@jobs. let(id = uuid()). out(id, now())@log.
              if in(!cup)@prize within 1h then out(job, id, cup)@log else out(job, id, now())@log
            | in(!job)@jobs. out(job, uuid())@log
            """);
        work.write("jobs.jsonl", "1\n2\n3\n3\n");

        assertThat(work.klaim("verify race.klaim --load jobs=jobs.jsonl --site log=log.db --batch 2")
                        .succeeds()
                        .out())
                .contains(HOLDS);
    }

    @Test
    @Slow
    void everyKindOfSiteHasAStandIn(Workspace work) throws Exception {
        work.write("all.klaim", """
            newloc(orders : kafka). newloc(prices : table(item, price)). newloc(billing : service).
            newloc(invoices : table(key id, total)). newloc(paid : kafka). newloc(nightly : clock("0 2 * * *", "UTC")).
            in(!id, !item:string)@orders. read(item, !price)@prices. out({amount: price})@billing. in(201, !receipt)@billing.
            out(id, receipt.total)@invoices. out(id, price)@paid
            | in(!id, null, !headers)@orders. out(id, null, headers)@paid
            | in(!ms)@nightly. out(null, ms)@paid
            """);
        work.write(
                "orders.jsonl",
                "[\"o1\", \"tea\"]\n[\"o2\", \"tea\", {\"a\": \"b\"}]\n[\"o1\", null, {\"a\": \"c\"}]\n");
        work.write("prices.jsonl", "[\"tea\", 2.5]\n");
        try (ServerSocketChannel real =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            String address = "127.0.0.1:" + real.socket().getLocalPort();
            Result result = work.klaim(
                            ("verify all.klaim --load orders=orders.jsonl --load prices=prices.jsonl --store postgres://%s/shop --site billing=http://%1$s/"
                                            + " --site orders=kafka://%1$s/orders --site invoices=invoices.db --reply billing=[201,{\"total\":3}]")
                                    .formatted(address))
                    .succeeds();

            assertThat(result.out()).contains(HOLDS);
            assertThat(result.err()).contains("ticks keep coming").doesNotContain("warning");
            real.configureBlocking(false);
            assertThat(real.accept()).as("a connection to a real site").isNull();
            assertThat(work.folder().resolve("invoices.db")).doesNotExist();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "exactly-once, Nothing was repeated",
        "at-least-once, 'repeated at line 2, out(x)@mail: [1]'",
        "at-most-once, 'lost at line 2, out(x)@mail: [1]'"
    })
    void aServiceHasTheGuaranteeOfItsSite(String guarantee, String expected, Workspace work) {
        work.write("mail.klaim", "newloc(jobs : sql). newloc(mail : service).\nin(!x)@jobs. out(x)@mail");
        work.write("jobs.jsonl", "1\n");
        work.write("klaim.toml", "[sites.mail]\nurl = \"http://127.0.0.1:1/\"\nguarantee = \"" + guarantee + "\"\n");

        assertThat(work.klaim("verify mail.klaim --load jobs=jobs.jsonl").out()).contains(expected);
    }

    @Test
    void aQueueHasAStandInToo(Workspace work) {
        work.write(
                "q.klaim",
                "newloc(jobs : queue(who, amount)). newloc(sums : sql). in(!who, !amount)@jobs. out(who, 2 * amount)@sums");
        work.write("jobs.jsonl", "[1, 7]\n");

        Result result = work.klaim("verify q.klaim --load jobs=jobs.jsonl --site sums=sums.db")
                .succeeds();

        assertThat(result.out()).contains(HOLDS);
        assertThat(result.err()).isEmpty();
    }

    @Test
    void itSaysWhenLittleWasTried(Workspace work) {
        work.write("half.klaim", "newloc(a : sql).\nin(!x)@a.\nout(1 / x, x)@a");
        work.write("a.jsonl", "0\n");

        assertThat(work.klaim("verify half.klaim").succeeds().err()).contains("nothing moves");
        assertThat(work.klaim("verify half.klaim --load a=a.jsonl").succeeds().err())
                .contains("1 dead letter", "line 3");
    }

    @Test
    void aProgramThatNeverRestsIsRefused(Workspace work) {
        work.write("loop.klaim", "newloc(a : sql). out(0)@a | in(!x)@a. out(x + 1)@a");

        Result result = work.klaim("verify loop.klaim");

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("has not drained after 1000 commits");
    }
}
