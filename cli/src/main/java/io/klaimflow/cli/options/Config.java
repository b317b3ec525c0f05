package io.klaimflow.cli.options;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.audit.HistoryRule;
import io.klaimflow.sql.SqlDriver;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * The settings of a configuration file. Each is worked out when it is asked for, so that one which a flag overrides needs
 * none of its environment variables.
 *
 * @param name the file's, as the user gave it
 * @param sites by locality and key
 */
record Config(
        String name,
        Optional<Supplier<String>> store,
        Map<String, Map<String, Supplier<Value>>> sites,
        TurnLimits limits,
        HistoryRule history) {
    static final Config NONE = new Config("", Optional.empty(), Map.of(), TurnLimits.DEFAULT, HistoryRule.DEFAULT);

    /** The sites, with these URLs in place of the file's. A URL of another kind leaves out the keys that it has no use for. */
    List<SiteSettings> sitesWith(Map<String, String> urls) {
        Set<String> localities = new TreeSet<>(sites.keySet());
        localities.addAll(urls.keySet());
        List<SiteSettings> all = new ArrayList<>();
        for (String locality : localities) {
            Map<String, Supplier<Value>> keys = new TreeMap<>(sites.getOrDefault(locality, Map.of()));
            String url = urls.get(locality);
            if (url != null) {
                keys.put(SiteSettings.URL, () -> new Value.Str(url));
                if (keys.size() > 1) {
                    keys.keySet().removeAll(Sites.keysOfOtherKinds(url));
                }
            }
            Map<String, Value> values = new TreeMap<>();
            keys.forEach((key, value) -> values.put(key, value.get()));
            all.add(new SiteSettings(locality, values, name));
        }
        return all;
    }

    /** Makes a path absolute, and leaves a URL as it is. */
    static String resolve(Path folder, String pathOrUrl) {
        if (pathOrUrl.isBlank()) {
            throw new Refusal("a store's path or URL cannot be empty");
        }
        try {
            return SqlDriver.isPath(pathOrUrl) ? folder.resolve(pathOrUrl).toString() : pathOrUrl;
        } catch (InvalidPathException e) {
            throw new Refusal("a store's path is not valid: " + e.getReason());
        }
    }
}
