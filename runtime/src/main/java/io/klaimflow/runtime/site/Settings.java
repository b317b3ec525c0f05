package io.klaimflow.runtime.site;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.audit.HistoryRule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Where localities live, as a plain value: variables are expanded and paths are absolute. It holds secrets, so only
 * {@link #toJson} shows them.
 *
 * @param store the URL of the default database
 * @param sites at most one for each locality
 */
public record Settings(String store, List<SiteSettings> sites, TurnLimits limits, HistoryRule history) {
    public Settings {
        sites = List.copyOf(sites);
    }

    public Settings(String store, List<SiteSettings> sites) {
        this(store, sites, TurnLimits.DEFAULT, HistoryRule.DEFAULT);
    }

    /** Reads what {@link #toJson} wrote. */
    public static Settings fromJson(String json) {
        Map<String, Value> root = Json.parseFields(json);
        List<SiteSettings> sites = part(root, "sites", Value.Seq.class).items().stream()
                .map(site -> ((Value.Obj) site).fields())
                .map(site -> new SiteSettings(
                        part(site, "locality", Value.Str.class).value(),
                        part(site, "values", Value.Obj.class).fields(),
                        part(site, "origin", Value.Str.class).value()))
                .toList();
        TurnLimits limits = TurnLimits.DEFAULT.withTime(Duration.ofMillis(
                part(root, TurnLimits.TIME, Value.Num.class).value().longValueExact()));
        return new Settings(
                part(root, "store", Value.Str.class).value(),
                sites,
                root.get(TurnLimits.MEMORY) instanceof Value.Num bytes
                        ? limits.withBytes(bytes.value().longValueExact())
                        : limits,
                new HistoryRule(
                        Duration.ofMillis(part(root, HistoryRule.KEEP, Value.Num.class)
                                .value()
                                .longValueExact()),
                        part(root, HistoryRule.ALL, Value.Bool.class).value()));
    }

    public String toJson() {
        List<Value> all = sites.stream()
                .<Value>map(site -> Value.Obj.of(Map.of(
                        "locality",
                        new Value.Str(site.locality()),
                        "values",
                        Value.Obj.of(site.values()),
                        "origin",
                        new Value.Str(site.origin()))))
                .toList();
        // The default goes by the heap of whoever reads this.
        Value bytes = limits.atomicBytes() == TurnLimits.DEFAULT.atomicBytes()
                ? Value.NULL
                : Value.Num.of(limits.atomicBytes());
        return Json.write(Value.Obj.of(Map.of(
                "store",
                new Value.Str(store),
                "sites",
                Value.Seq.of(all),
                TurnLimits.TIME,
                Value.Num.of(limits.atomicTime().toMillis()),
                TurnLimits.MEMORY,
                bytes,
                HistoryRule.KEEP,
                Value.Num.of(history.keep().toMillis()),
                HistoryRule.ALL,
                Value.Bool.of(history.all()))));
    }

    private static <T extends Value> T part(Map<String, Value> object, String key, Class<T> type) {
        return type.cast(Objects.requireNonNull(object.get(key), key));
    }

    @Override
    public String toString() {
        return "Settings" + sites;
    }
}
