package io.klaimflow.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The page in Chromium, beside a running program. The profile {@code browser} runs it. */
@Tag("browser")
@SystemTest
class InBrowserTest {
    private static final String ENTER = "\uE007";
    private static final String HTML = "<img src=x onerror=alert(1)><b>bold</b>";

    @Test
    void theWorkedExampleShowsItsAttemptsAndADeadLetterIsRetriedByAClick(Workspace work) throws Exception {
        work.write("first-field.klaim", """
                newloc(main : sql).
                newloc(s1 : sql).
                in(!x, !y)@main.
                out(x)@s1. Nil
                """);
        work.write("main.csv", HTML + ",n\na,1\nb,2\nc,3\n");
        work.klaim("put main main.csv").succeeds();
        work.write(
                "pay.klaim",
                "newloc(orders : sql). newloc(paid : sql). newloc(shipped : sql).\nin(!id)@orders. in(id)@paid. out(id)@shipped");
        work.put("orders", "7");
        work.klaim("run pay.klaim --drain").succeeds();
        work.klaim("waiting cancel --all").succeeds();
        work.put("paid", "7");
        Child run = work.spawn("run first-field.klaim --no-fuse --checkpoint tuple --fail-at 4:2 --console --port 0");

        try (Browser browser = new Browser(work.folder().resolve("profile"))) {
            Served served = Served.by(run);
            String url = served.url();
            browser.open(url + "#token=" + served.token());
            browser.await(".state");
            browser.open(url + "#/flow?program=first-field");
            browser.await(".attempt.done .tuple.skipped");
            assertThat(
                            browser.each(
                                    ".attempt",
                                    "it.querySelector('.verdict').textContent + ' ' + [...it.querySelectorAll('.tuple')].map(tuple => tuple.textContent).join('')"))
                    .containsExactlyInAnyOrder(
                            "done ✓x=\"a\" y=1✓x=\"b\" y=2✓x=\"c\" y=3",
                            "failed ✓x=\"a\" y=1✕x=\"b\" y=2",
                            "skipped ↷x=\"a\" y=1↷x=\"b\" y=2↷x=\"c\" y=3",
                            "done ↷x=\"a\" y=1✓x=\"b\" y=2✓x=\"c\" y=3");
            assertThat(hues(browser, ".tuple.failed"))
                    .allSatisfy(hue -> assertThat(hue).isBetween(-15.0, 15.0));
            assertThat(hues(browser, ".tuple.skipped"))
                    .allSatisfy(hue -> assertThat(hue).isBetween(35.0, 65.0));
            assertThat(hues(browser, ".tuple.done"))
                    .allSatisfy(hue -> assertThat(hue).isBetween(100.0, 160.0));

            browser.type("body", "2");
            browser.type("[name=tuple]", "[\"" + HTML + "\"]" + ENTER);
            browser.await("tbody code");
            assertThat(browser.each("tbody code", "it.textContent")).containsExactly("\"" + HTML + "\"");
            assertThat(browser.each("th", "it.textContent")).containsExactly("Id", HTML + " string");
            assertThat(browser.each("main img, table b", "it.tagName")).isEmpty();

            browser.open(url + "#/dead?program=pay");
            browser.click(".row .retry");
            browser.click("dialog [value=yes]");
            browser.await("main .empty");
            work.klaim("run pay.klaim --drain").succeeds();
            assertThat(work.get("shipped")).containsExactly("[7]");
        }
        run.terminate().succeeds();
    }

    /** Of the elements' backgrounds, in degrees from red. */
    private static List<Double> hues(Browser browser, String selector) throws IOException {
        return browser.each(selector, "getComputedStyle(it).backgroundColor.match(/\\d+/g).join()").stream()
                .map(colour -> Stream.of(colour.split(",", -1))
                        .mapToInt(Integer::parseInt)
                        .toArray())
                .map(rgb ->
                        Math.toDegrees(Math.atan2(Math.sqrt(3) * (rgb[1] - rgb[2]), 2.0 * rgb[0] - rgb[1] - rgb[2])))
                .toList();
    }
}
