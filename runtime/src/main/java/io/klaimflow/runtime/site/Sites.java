package io.klaimflow.runtime.site;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.audit.HistoryRule;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where localities live, and the connections to there. Localities in one database share a site, which is called {@code
 * default} or else after the first of them by name.
 */
public final class Sites implements AutoCloseable {
    public static final String DEFAULT = "default";

    private static final String TABLE = "table";

    private final Driver driver;
    private final Endpoints endpoints;
    private final TurnLimits limits;
    private final HistoryRule history;
    private final Map<String, String> urlBySite = new LinkedHashMap<>();
    private final Map<String, String> siteByLocality = new HashMap<>();
    private final Map<String, Webhook> webhooks = new HashMap<>();
    private final Map<String, Store> openByAddress;
    private volatile Driver.Access existing = Driver.Access.LOOK;

    public Sites(Driver driver, Settings settings, ClassLoader classes) {
        this(driver, settings, classes, Endpoints.NONE);
    }

    /**
     * Checks the settings, and connects to nothing.
     *
     * @param classes finds the classes that the settings name
     * @param given services and topics, which take the place of any settings of theirs and are closed with this
     * @throws Refusal if a setting is wrong
     */
    public Sites(Driver driver, Settings settings, ClassLoader classes, Endpoints given) {
        this.driver = driver;
        this.openByAddress = new LinkedHashMap<>();
        this.limits = settings.limits();
        this.history = settings.history();
        Map<String, String> siteByAddress = new HashMap<>(Map.of(defaultAddress(settings.store()), DEFAULT));
        urlBySite.put(DEFAULT, settings.store());
        Map<String, Service> services = new HashMap<>(given.services());
        Map<String, Topic> topics = new HashMap<>(given.topics());
        Map<String, String> tables = new HashMap<>();
        for (SiteSettings site : settings.sites().stream()
                .filter(site -> !given.services().containsKey(site.locality())
                        && !given.topics().containsKey(site.locality()))
                .sorted(Comparator.comparing(SiteSettings::locality))
                .toList()) {
            String locality = site.locality();
            Connector connector = site.text(SiteSettings.URL)
                    .flatMap(url -> connector(url, site))
                    .orElse(null);
            if (connector == null) {
                addDatabase(site, siteByAddress);
                site.text(TABLE).ifPresent(table -> tables.put(locality, table));
                continue;
            }
            site.allowOnly(connector.keys());
            if (connector instanceof Connector.ToService to) {
                services.put(locality, to.service(site, classes));
            } else if (connector instanceof Connector.ToWebhook to) {
                webhooks.put(locality, to.webhook(site));
            } else {
                topics.put(locality, ((Connector.ToTopic) connector).topic(site, classes));
            }
        }
        this.endpoints = new Endpoints(Map.copyOf(services), Map.copyOf(topics), Map.copyOf(tables));
    }

    private Sites(Sites all, Set<String> leftOut) {
        this.driver = all.driver;
        this.endpoints = all.endpoints;
        this.limits = all.limits;
        this.history = all.history;
        this.openByAddress = all.openByAddress;
        urlBySite.putAll(all.urlBySite);
        urlBySite.keySet().removeAll(leftOut);
        siteByLocality.putAll(all.siteByLocality);
    }

    /** The other sites, for looking at. They share these connections, and need no closing. */
    public Sites without(Set<String> sites) {
        return new Sites(this, sites);
    }

    /** The keys that mean something to other kinds of site, and nothing to one with this URL. */
    public static Set<String> keysOfOtherKinds(String url) {
        Set<String> keys = new HashSet<>(Set.of(TABLE));
        Connector.all().forEach(connector -> keys.addAll(connector.keys()));
        List<String> own = Connector.of(url)
                .flatMap(connector -> connector.keys().stream())
                .toList();
        (own.isEmpty() ? List.of(TABLE) : own).forEach(keys::remove);
        return keys;
    }

    private String defaultAddress(String url) {
        try {
            return driver.address(url);
        } catch (StoreException.Setup e) {
            throw new Refusal(String.valueOf(e.getMessage()));
        }
    }

    /** The driver is asked first, so that a program with only databases does not pay for the search. */
    private Optional<Connector> connector(String url, SiteSettings site) {
        try {
            driver.address(url);
            return Optional.empty();
        } catch (StoreException.Setup e) {
            // A webhook has the same kind of URL as a service, and is told by its keys.
            boolean receives =
                    site.values().containsKey(Webhook.VERIFY) || site.values().containsKey(Webhook.MAX_BODY);
            return Connector.of(url)
                    .filter(connector -> connector instanceof Connector.ToWebhook == receives)
                    .findFirst()
                    .or(() -> Connector.of(url).findFirst());
        }
    }

    private void addDatabase(SiteSettings site, Map<String, String> siteByAddress) {
        if (site.text(SiteSettings.URL).isEmpty()) {
            // The URL is what is missing, unless a key is misspelt or a table is in the default store.
            if (site.values().keySet().equals(Set.of(TABLE))) {
                return;
            }
            site.allowOnly(Stream.concat(Stream.of(TABLE), Connector.all().flatMap(other -> other.keys().stream()))
                    .distinct()
                    .toList());
        }
        String address;
        try {
            address = driver.address(site.url());
        } catch (StoreException.Setup e) {
            throw site.wrong(
                    SiteSettings.URL,
                    "is not valid: " + e.getMessage() + ". Other sites start with "
                            + Connector.all()
                                    .flatMap(other -> other.prefixes().stream())
                                    .distinct()
                                    .collect(Collectors.joining(" or ")));
        }
        site.allowOnly(List.of(TABLE));
        // No locality's name has a hyphen.
        String name = site.locality().equals(DEFAULT) ? "default-locality" : site.locality();
        String shared = siteByAddress.computeIfAbsent(address, unseen -> name);
        urlBySite.putIfAbsent(shared, site.url());
        siteByLocality.put(site.locality(), shared);
    }

    /** Refuses a site that is of another kind than its locality, which would else quietly go unused. */
    public void check(Program program) {
        for (Locality locality : program.localities().values()) {
            String name = locality.name();
            Locality.Kind kind = locality.kind();
            boolean hasTable = kind instanceof Locality.Table || kind instanceof Locality.Changes;
            boolean inDatabase = kind instanceof Locality.Sql || hasTable || kind instanceof Locality.Clock;
            String misfit = null;
            if (endpoints.services().containsKey(name) && kind instanceof Locality.Webhook) {
                throw unverified(name);
            } else if (webhooks.containsKey(name) && !(kind instanceof Locality.Webhook)) {
                misfit = "a webhook";
            } else if (endpoints.services().containsKey(name) && !(kind instanceof Locality.Service)) {
                misfit = "a service";
            } else if (endpoints.topics().containsKey(name) && !(kind instanceof Locality.Kafka)) {
                misfit = "a Kafka topic";
            } else if (endpoints.tables().containsKey(name) && !hasTable) {
                misfit = "a table";
            } else if (siteByLocality.containsKey(name) && !inDatabase) {
                misfit = "a database";
            }
            if (misfit != null) {
                throw new Refusal("the site of " + name + " is " + misfit + ", but " + locality.line()
                        + " declares another kind of locality");
            }
        }
    }

    public Endpoints endpoints() {
        return endpoints;
    }

    public Webhook webhook(String locality) {
        Webhook webhook = webhooks.get(locality);
        if (webhook == null) {
            throw unverified(locality);
        }
        return webhook;
    }

    private static Refusal unverified(String locality) {
        return new Refusal(locality + " is a webhook, so [sites." + locality
                + "] in klaim.toml needs a url to listen at, such as \"http://127.0.0.1:8480/" + locality + "\", and "
                + Webhook.VERIFY_FORM);
    }

    public HistoryRule history() {
        return history;
    }

    public TurnLimits limits() {
        return limits;
    }

    /** From now on, opening a store of an earlier format migrates it. Otherwise only {@code create} does, and a look is refused. */
    public Sites forWriting() {
        existing = Driver.Access.MIGRATE;
        return this;
    }

    public String siteOf(String locality) {
        return siteByLocality.getOrDefault(locality, DEFAULT);
    }

    /** The default site first. */
    public List<String> names() {
        return List.copyOf(urlBySite.keySet());
    }

    public String address(String site) {
        return driver.address(url(site));
    }

    /** The site's store, which stays open until this is closed. */
    public Store open(String site, boolean create) {
        return openUrl(url(site), create);
    }

    /** The store at an address that a stored plan names, and that may no longer be any site's. */
    public Store openFormer(String address) {
        return forWriting().openUrl(address, false);
    }

    /** See {@link Driver#script}. */
    public List<String> script(String site, List<Capture.Step> steps) {
        return driver.script(url(site), steps);
    }

    /** All that have been opened. */
    public List<Store> opened() {
        synchronized (openByAddress) {
            return List.copyOf(openByAddress.values());
        }
    }

    private Store openUrl(String url, boolean create) {
        synchronized (openByAddress) {
            return openByAddress.computeIfAbsent(driver.address(url), address -> connect(url, address, create));
        }
    }

    private Store connect(String url, String address, boolean create) {
        Store store = driver.open(url, create ? Driver.Access.CREATE : existing);
        for (Store other : openByAddress.values()) {
            if (other.id().equals(store.id())) {
                store.close();
                throw new Refusal(
                        address + " and " + other.address() + " are the same store, or one is a copy of the other."
                                + " Spell one database's URL the same way everywhere, and use a copy only in place of its original");
            }
        }
        return store;
    }

    private String url(String site) {
        return Objects.requireNonNull(urlBySite.get(site), site);
    }

    @Override
    public void close() {
        synchronized (openByAddress) {
            openByAddress.values().forEach(Store::close);
            openByAddress.clear();
        }
        endpoints.close();
    }
}
