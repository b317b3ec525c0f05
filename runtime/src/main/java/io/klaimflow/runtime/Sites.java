package io.klaimflow.runtime;

import io.klaimflow.runtime.connect.Endpoints;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Where localities live, and the connections to there. Localities in one database share a site, which is called {@code
 * default} or else after the first of them by name.
 */
public final class Sites implements AutoCloseable {
    public static final String DEFAULT = "default";

    private final Driver driver;
    private final Endpoints endpoints;
    private final Map<String, String> urlBySite = new LinkedHashMap<>();
    private final Map<String, String> siteByLocality = new HashMap<>();
    private final Map<String, Store> openByAddress = new LinkedHashMap<>();

    public Sites(Driver driver, String defaultUrl, Map<String, String> urlByLocality) {
        this(driver, defaultUrl, urlByLocality, Endpoints.NONE);
    }

    /** Sites that own the endpoints, and close them. */
    public Sites(Driver driver, String defaultUrl, Map<String, String> urlByLocality, Endpoints endpoints) {
        this.driver = driver;
        this.endpoints = endpoints;
        Map<String, String> siteByAddress = new HashMap<>(Map.of(driver.address(defaultUrl), DEFAULT));
        urlBySite.put(DEFAULT, defaultUrl);
        new TreeMap<>(urlByLocality).forEach((locality, url) -> {
            // No locality's name has a hyphen.
            String name = locality.equals(DEFAULT) ? "default-locality" : locality;
            String site = siteByAddress.computeIfAbsent(driver.address(url), address -> name);
            urlBySite.putIfAbsent(site, url);
            siteByLocality.put(locality, site);
        });
    }

    public Endpoints endpoints() {
        return endpoints;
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
        return openUrl(address, false);
    }

    /** All that have been opened. */
    public synchronized List<Store> opened() {
        return List.copyOf(openByAddress.values());
    }

    private synchronized Store openUrl(String url, boolean create) {
        return openByAddress.computeIfAbsent(driver.address(url), address -> {
            Store store = driver.open(url, create);
            for (Store other : openByAddress.values()) {
                if (other.id().equals(store.id())) {
                    store.close();
                    throw new Refusal(
                            address + " and " + other.address() + " are the same store, or one is a copy of the other."
                                    + " Spell one database's URL the same way everywhere, and use a copy only in place of its original");
                }
            }
            return store;
        });
    }

    private String url(String site) {
        return Objects.requireNonNull(urlBySite.get(site), site);
    }

    @Override
    public synchronized void close() {
        openByAddress.values().forEach(Store::close);
        openByAddress.clear();
        endpoints.close();
    }
}
