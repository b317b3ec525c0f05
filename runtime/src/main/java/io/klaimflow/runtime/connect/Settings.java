package io.klaimflow.runtime.connect;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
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
public record Settings(String store, List<SiteSettings> sites) {
    public Settings {
        sites = List.copyOf(sites);
    }

    /** Settings that are only URLs, by locality. */
    public static Settings of(String store, Map<String, String> urls) {
        return new Settings(
                store,
                urls.entrySet().stream()
                        .map(site -> SiteSettings.of(site.getKey(), site.getValue()))
                        .toList());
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
        return new Settings(part(root, "store", Value.Str.class).value(), sites);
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
        return Json.write(Value.Obj.of(Map.of("store", new Value.Str(store), "sites", Value.Seq.of(all))));
    }

    private static <T extends Value> T part(Map<String, Value> object, String key, Class<T> type) {
        return type.cast(Objects.requireNonNull(object.get(key), key));
    }

    @Override
    public String toString() {
        return "Settings" + sites;
    }
}
