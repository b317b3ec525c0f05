package io.klaimflow.console;

import io.klaimflow.console.view.Overview;
import io.klaimflow.runtime.activity.Meters;
import io.klaimflow.runtime.admin.Liveness;
import io.klaimflow.runtime.model.Count;
import io.klaimflow.runtime.plan.Flow;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Locale;

/** An overview for Prometheus. Each scrape has a registry of its own, so what has left the stores leaves no series behind. */
final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    /** Micrometer's timers must see each call, and these were counted by other processes. */
    private final HistogramSnapshot.Builder calls =
            HistogramSnapshot.builder().name("klaim_service_call_seconds").help("How long attempts at calls took");

    private Metrics() {}

    static Reply of(Overview overview) {
        Metrics metrics = new Metrics();
        try {
            overview.sites()
                    .forEach(site -> metrics.gauge(
                            "klaim.store.up",
                            "Whether the store answers",
                            Tags.of("site", site.name()),
                            site.present() ? 1 : 0));
            overview.spaces().forEach(metrics::add);
            overview.programs().forEach(metrics::add);
            metrics.registry.getPrometheusRegistry().register(metrics.calls::build);
            return new Reply(200, "text/plain; version=0.0.4", metrics.registry.scrape());
        } finally {
            metrics.registry.close();
        }
    }

    private void add(Overview.Space space) {
        Tags tags = Tags.of("site", space.site(), "space", space.name());
        boolean exact = space.tuples().precision() == Count.Precision.EXACT;
        gauge("klaim.space.tuples", "Tuples in the space", tags, space.tuples().value());
        gauge(
                "klaim.space.unmatched.tuples",
                "Tuples in a trigger's space that no program can match",
                tags,
                space.unmatched());
        gauge("klaim.space.estimated", "Whether that number is an estimate", tags, exact ? 0 : 1);
        gauge(
                "klaim.space.oldest.age.seconds",
                "How long its oldest tuple has been seen there",
                tags,
                space.oldestMillis() / 1e3);
    }

    private void add(Overview.Program program) {
        Tags tags = Tags.of("program", program.name());
        gauge("klaim.paused", "Whether the program is paused", tags, program.state() == Liveness.State.PAUSED ? 1 : 0);
        gauge(
                "klaim.stopped",
                "Whether no copy of the program runs, and it is not paused",
                tags,
                program.state() == Liveness.State.STOPPED ? 1 : 0);
        gauge("klaim.has.work", "Whether a run of the program would be moving now", tags, program.hasWork() ? 1 : 0);
        gauge("klaim.held.tuples", "Tuples that wait for their keys", tags, program.held());
        gauge("klaim.blocked.keys", "Keys that dead letters hold", tags, program.blockedKeys());
        gauge("klaim.stalled.seconds", "How long work that is due has not moved", tags, program.stillMillis() / 1e3);
        gauge("klaim.waiting", "Instances that wait for a tuple or a timer", tags, program.waiting());
        gauge("klaim.dead.letters", "Dead letters in the stores", tags, program.dead());
        program.flows().forEach(flow -> flow.stages().forEach(stage -> {
            add(
                    stage,
                    tags.and("kind", flow.kind().name().toLowerCase(Locale.ROOT), "stage", stage.id())
                            .and(
                                    "line",
                                    stage.actions().isEmpty()
                                            ? ""
                                            : String.valueOf(
                                                    stage.actions().get(0).line())));
            if (flow.kind() == Flow.Kind.CALLS) {
                String service = String.valueOf(flow.locality());
                gauge(
                        "klaim.service.down",
                        "Whether the service answers none of its calls",
                        tags.and("service", service),
                        program.servicesDown().containsKey(service) ? 1 : 0);
                addCalls(stage, Labels.of("program", program.name(), "service", service));
            }
        }));
    }

    private void add(Overview.Stage stage, Tags tags) {
        counter("klaim.stage.tuples", "Tuples that the stage has handled", tags, stage.total(Meters.TUPLES));
        counter("klaim.stage.failures", "Attempts that failed", tags, stage.total(Meters.FAILURES));
        counter("klaim.stage.replays", "Batches that were sent again", tags, stage.total(Meters.REPLAYS));
        counter(
                "klaim.stage.dead.letters",
                "Dead letters that the stage has made",
                tags,
                stage.total(Meters.DEAD_LETTERS));
        Count backlog = stage.backlog();
        if (backlog != null && stage.source()) {
            gauge(
                    "klaim.backlog.tuples",
                    "Tuples, instances or calls that a source has before it",
                    tags,
                    backlog.value());
        } else if (backlog != null) {
            gauge("klaim.backlog.batches", "Batches that a later stage has before it", tags, backlog.value());
        }
    }

    private void addCalls(Overview.Stage stage, Labels labels) {
        ClassicHistogramBuckets.Builder buckets = ClassicHistogramBuckets.builder();
        for (long bound : Meters.CALL_BOUNDS_MILLIS) {
            buckets.bucket(
                    bound == Long.MAX_VALUE ? Double.POSITIVE_INFINITY : bound / 1e3,
                    stage.total(Meters.callsUpTo(bound)));
        }
        calls.dataPoint(HistogramDataPointSnapshot.builder()
                .labels(labels)
                .classicHistogramBuckets(buckets.build())
                .sum(stage.total(Meters.CALL_MICROS) / 1e6)
                .build());
    }

    private void gauge(String name, String help, Tags tags, Number value) {
        Gauge.builder(name, () -> value).description(help).tags(tags).register(registry);
    }

    private void counter(String name, String help, Tags tags, long total) {
        Counter.builder(name).description(help).tags(tags).register(registry).increment((double) total);
    }
}
