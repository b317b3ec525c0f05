package io.klaimflow.runtime.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.Klaim;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlannerTest {
    /** Planning connects to nothing. */
    private static final Driver NO_DATABASE = new Driver() {
        @Override
        public String address(String url) {
            return url;
        }

        @Override
        public Store open(String url, Access access) {
            throw new AssertionError();
        }

        @Override
        public List<String> script(String url, List<Capture.Step> steps) {
            throw new AssertionError();
        }
    };

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', textBlock = """
            out(x)@b;                                      true;  default;             false; 4
            out(x)@b;                                      false; default default;     false; 4
            out(x)@far;                                    true;  default far;         false; 4
            out(x)@far. out(x)@b;                          true;  default far default; false; 4
            for(i = x) { out(i)@far. out(i)@b };           true;  default far default; true;  4
            if readp(x, !n)@rows then out(x, n + 1)@rows;  true;  default;             false; 1
            """)
    void aTriggersFlow(String actions, boolean fuse, String sitesOfStages, boolean circular, int lanes) {
        ProgramText text = ProgramText.of(Klaim.load(
                "newloc(a : sql). newloc(b : sql). newloc(far : sql). newloc(rows : table(key k, n)). in(!x)@a. "
                        + actions));
        Sites sites = new Sites(
                NO_DATABASE,
                new Settings("main.db", List.of(SiteSettings.of("far", "far.db"))),
                getClass().getClassLoader());

        Plan plan = Planner.plan(
                "p",
                new ProgramTexts(List.of(text)),
                sites,
                site -> site,
                new PlanOptions(fuse, Guarantee.EXACTLY_ONCE, PlanOptions.WHOLE_BATCH, 4));

        Flow flow = plan.flows().stream()
                .filter(each -> each.kind() == Flow.Kind.TRIGGER)
                .findFirst()
                .orElseThrow();
        assertThat(flow.stages()).extracting(Stage::site).containsExactly(sitesOfStages.split(" "));
        assertThat(flow.circular()).isEqualTo(circular);
        assertThat(flow.lanes()).isEqualTo(lanes);
        assertThat(PlanJson.read(PlanJson.write(plan))).isEqualTo(plan);
    }
}
