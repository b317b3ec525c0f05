package io.klaimflow.api.internal;

import io.klaimflow.api.Klaimflow;
import io.klaimflow.api.Service;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Endpoints;
import io.klaimflow.runtime.site.ServiceSettings;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.audit.HistoryRule;
import io.klaimflow.sql.SqlDriver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import javax.sql.DataSource;

/** Gathers sites and settings, and opens a {@link Client} on them. */
public final class ClientBuilder implements Klaimflow.Builder {
    /** A data source has a URL only once a driver has asked it. */
    private interface Place {
        String url(SqlDriver driver);
    }

    private final Place store;
    private final Map<String, Place> places = new HashMap<>();
    private final Map<String, Service> services = new HashMap<>();

    /** Every locality that has been named. */
    private final Map<String, Map<String, Value>> settings = new TreeMap<>();

    private TurnLimits limits = TurnLimits.DEFAULT;
    private HistoryRule history = HistoryRule.DEFAULT;

    public ClientBuilder(String url) {
        store = place(url);
    }

    public ClientBuilder(DataSource source) {
        store = place(source);
    }

    private static Place place(String url) {
        Objects.requireNonNull(url);
        return driver -> url;
    }

    private static Place place(DataSource source) {
        Objects.requireNonNull(source);
        return driver -> driver.attach(source);
    }

    @Override
    public ClientBuilder site(String locality, String url) {
        return site(locality, place(url));
    }

    @Override
    public ClientBuilder site(String locality, DataSource source) {
        return site(locality, place(source));
    }

    private ClientBuilder site(String locality, Place place) {
        settingsOf(locality);
        services.remove(locality);
        places.put(locality, place);
        return this;
    }

    @Override
    public ClientBuilder service(String locality, Service service) {
        Objects.requireNonNull(service);
        settingsOf(locality);
        places.remove(locality);
        // Wrapped, since a service that is AutoCloseable would be closed with the sites.
        services.put(locality, (request, key) -> service.call(request, key));
        return this;
    }

    @Override
    public ClientBuilder setting(String locality, String key, Object value) {
        Object spelled = value instanceof Duration duration ? duration.toMillis() + "ms" : value;
        settingsOf(locality).put(key, PlainValues.tuple(List.of(spelled)).get(0));
        return this;
    }

    @Override
    public ClientBuilder atomicTime(Duration limit) {
        limits = limits.withTime(limit);
        return this;
    }

    @Override
    public ClientBuilder atomicMemory(long bytes) {
        limits = limits.withBytes(bytes);
        return this;
    }

    @Override
    public ClientBuilder history(Duration keep) {
        history = new HistoryRule(keep, history.all());
        return this;
    }

    @Override
    public ClientBuilder historyAll(boolean all) {
        history = new HistoryRule(history.keep(), all);
        return this;
    }

    private Map<String, Value> settingsOf(String locality) {
        return settings.computeIfAbsent(Naming.locality(locality), unseen -> new HashMap<>());
    }

    @Override
    public Klaimflow open() {
        Sites sites = ApiFailures.translating(this::sites);
        try {
            sites.open(Sites.DEFAULT, true);
            return new Client(sites);
        } catch (RuntimeException e) {
            sites.close();
            throw ApiFailures.translated(e);
        }
    }

    private Sites sites() {
        SqlDriver driver = new SqlDriver();
        ClassLoader classes = Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), ClientBuilder.class.getClassLoader());
        List<SiteSettings> placed = new ArrayList<>();
        Map<String, io.klaimflow.runtime.site.Service> bound = new HashMap<>();
        settings.forEach((locality, keys) -> {
            Map<String, Value> values = new HashMap<>(keys);
            Place place = places.get(locality);
            if (place != null) {
                values.put(SiteSettings.URL, new Value.Str(place.url(driver)));
            }
            SiteSettings site = new SiteSettings(locality, values, "");
            Service service = services.get(locality);
            if (service == null) {
                placed.add(site);
            } else {
                site.allowOnly(ServiceSettings.KEYS);
                bound.put(locality, new JavaService("the Java service " + locality, site, classes, () -> service));
            }
        });
        return new Sites(
                driver,
                new Settings(store.url(driver), placed, limits, history),
                classes,
                new Endpoints(bound, Map.of(), Map.of()));
    }
}
