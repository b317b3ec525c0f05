package io.klaimflow.benchmark;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The rates and the latencies as bars in SVG. The bars of one kind of work share a linear scale from zero. */
final class Chart {
    private static final int WIDTH = 900;
    private static final int MARGIN = 16;
    private static final int BARS_AT = 400;
    private static final int LONGEST_BAR = 390;
    private static final int ROW = 18;
    private static final int GAP = 7;

    private record Bar(Trial trial, double value) {
        /** A slow peer gets the same work in a smaller size. */
        String work() {
            return trial.fixture().replaceAll("[0-9,]", "");
        }
    }

    private final Results results;
    private final List<Trial> trials;
    private final StringBuilder body = new StringBuilder();
    private int baseline;

    private Chart(Results results, List<Trial> trials) {
        this.results = results;
        this.trials = trials;
    }

    static String svg(Results results, List<Trial> trials) {
        Chart chart = new Chart(results, trials);
        for (Kind kind : List.of(Kind.POSTGRES, Kind.SQLITE)) {
            chart.panel(kind, Quantity.RATE, "items a second, once started; each group has its own scale");
            chart.panel(kind, Quantity.P99, "p99 latency at 1,000 tuples a second; shorter is better");
        }
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                font-family="sans-serif" font-size="12" fill="#1f2328" role="img">
                <title>Klaimflow beside plain SQL and its peers</title>
                <rect width="100%%" height="100%%" fill="#ffffff"/>
                %3$s</svg>
                """, WIDTH, chart.baseline + MARGIN, chart.body);
    }

    private void panel(Kind kind, Quantity quantity, String title) {
        List<Bar> bars = trials.stream()
                .filter(trial -> trial.kind() == kind)
                .flatMap(trial -> results.medianOf(trial, quantity).map(value -> new Bar(trial, value)).stream())
                .toList();
        if (bars.isEmpty()) {
            return;
        }
        Map<String, Double> most = bars.stream().collect(Collectors.toMap(Bar::work, Bar::value, Math::max));
        baseline += 2 * ROW;
        text(MARGIN, " font-size=\"14\" font-weight=\"bold\"", kind.title + ": " + title);
        String group = "";
        for (Bar bar : bars) {
            baseline += bar.work().equals(group) ? ROW : ROW + GAP;
            group = bar.work();
            int length =
                    (int) Math.max(1, Math.round(LONGEST_BAR * bar.value() / Objects.requireNonNull(most.get(group))));
            text(BARS_AT - GAP, " text-anchor=\"end\"", bar.trial().name());
            body.append("<rect x=\"" + BARS_AT + "\" y=\"" + (baseline - 11) + "\" width=\"" + length
                    + "\" height=\"14\" fill=\"" + colour(bar.trial().entrant()) + "\"/>\n");
            text(BARS_AT + length + GAP, "", quantity.show(bar.value()));
        }
    }

    private void text(int x, String attributes, String words) {
        body.append("<text x=\"" + x + "\" y=\"" + baseline + "\"" + attributes + ">"
                + words.replace("&", "&amp;").replace("<", "&lt;") + "</text>\n");
    }

    private static String colour(Entrant entrant) {
        return switch (entrant) {
            case DIRECT -> "#0969da";
            case STORM, CLUSTER -> "#6cb6ff";
            case FLOOR -> "#8c959f";
            case RELEASE, WORKER, DESIGN2013, DBOS, FLINK -> "#d4880f";
        };
    }
}
