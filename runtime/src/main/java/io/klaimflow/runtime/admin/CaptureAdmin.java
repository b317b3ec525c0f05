package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Inboxes;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Installs and removes the captures that a program's {@code changes} localities need, in one transaction for each database. */
public final class CaptureAdmin {
    private final String name;
    private final Sites sites;
    private final Map<String, List<Capture>> bySite = new LinkedHashMap<>();
    private final Set<String> ownSites = new HashSet<>(Set.of(Sites.DEFAULT));

    public CaptureAdmin(String name, Program program, Sites sites) {
        this.name = name;
        this.sites = sites;
        sites.check(program);
        for (Locality locality : program.localities().values()) {
            ownSites.add(sites.siteOf(locality.name()));
            if (locality.kind() instanceof Locality.Changes changes) {
                bySite.computeIfAbsent(sites.siteOf(locality.name()), site -> new ArrayList<>())
                        .add(new Capture(
                                new Inbox(name, locality.name()),
                                sites.endpoints().table(locality.name()),
                                changes));
            }
        }
    }

    /** The statements for each site. This changes nothing. */
    public Map<String, List<String>> scripts(boolean removing, boolean existingRows) {
        if (bySite.isEmpty()) {
            throw nothingDeclared();
        }
        Map<String, List<String>> scripts = new LinkedHashMap<>();
        bySite.forEach((site, captures) -> {
            try {
                scripts.put(
                        site,
                        sites.script(
                                site,
                                captures.stream()
                                        .<Capture.Step>map(capture -> removing
                                                ? new Capture.Remove(capture.inbox())
                                                : new Capture.Install(capture, existingRows))
                                        .toList()));
            } catch (StoreException.Absent e) {
                throw new Refusal("there is no database at " + sites.address(site) + "; name the one that has "
                        + captures.get(0).table() + " with --store or --site");
            }
        });
        return scripts;
    }

    /** Leaves a capture that works as it is, unless its rows are wanted, so that a deploy can always begin with this. */
    public void install(boolean existingRows, Consumer<String> notice) {
        if (!bySite.isEmpty()) {
            // A misspelt table is refused before any store is made.
            scripts(false, existingRows);
        }
        bySite.forEach((site, captures) -> install(sites.open(site, true), captures, existingRows, notice));
        if (!removeOthers(bySite, notice) && bySite.isEmpty()) {
            throw nothingDeclared();
        }
    }

    private static void install(Store store, List<Capture> captures, boolean existingRows, Consumer<String> notice) {
        List<Capture.Step> steps = new ArrayList<>();
        List<String> notices = new ArrayList<>();
        for (Capture capture : captures) {
            Optional<Capture.Fault> fault = store.read(tx -> tx.inboxes().check(capture));
            if (fault.isPresent() || existingRows) {
                steps.add(new Capture.Install(capture, existingRows));
            }
            notices.add(describe(capture, fault, existingRows));
        }
        if (!steps.isEmpty()) {
            store.schema().apply(steps);
        }
        notices.forEach(notice);
    }

    private static String describe(Capture capture, Optional<Capture.Fault> fault, boolean existingRows) {
        String followed = "The changes of " + capture.table() + " are captured for "
                + capture.inbox().program();
        if (fault.isPresent() && fault.get().wasInstalled()) {
            return followed + " again; " + fault.get().cause() + ". "
                    + (existingRows
                            ? "Its rows are sent again, but deletes may have been missed."
                            : "Changes may have been missed; --existing sends its rows again.");
        }
        return followed
                + (existingRows
                        ? ", after an insert for each row that it has."
                        : fault.isPresent()
                                ? " from now on; --existing also sends the rows that it has."
                                : " already.");
    }

    public void remove(Consumer<String> notice) {
        if (!bySite.isEmpty()) {
            // The printed SQL may have been run in a database that has no store yet.
            scripts(true, false).keySet().forEach(site -> sites.open(site, true));
        }
        if (!removeOthers(Map.of(), notice)) {
            notice.accept(name + " has no capture.");
        }
    }

    /** Says whether there were any. Other sites in the settings may be another program's, and opening them would migrate them. */
    private boolean removeOthers(Map<String, List<Capture>> kept, Consumer<String> notice) {
        boolean any = false;
        for (String site : sites.names()) {
            if (!ownSites.contains(site)) {
                continue;
            }
            Store store;
            try {
                store = sites.forWriting().open(site, false);
            } catch (StoreException.Absent e) {
                continue;
            }
            // The default store comes first, and its plans name the sites of earlier texts.
            store.read(tx -> tx.catalog().plans()).stream()
                    .filter(saved -> saved.program().equals(name))
                    .forEach(saved ->
                            ownSites.addAll(PlanJson.read(saved.json()).sites().keySet()));
            for (Inboxes.Listed listed : store.read(tx -> tx.inboxes().all())) {
                Inbox inbox = listed.inbox();
                if (listed.isCaptured()
                        && inbox.program().equals(name)
                        && kept.getOrDefault(site, List.of()).stream()
                                .noneMatch(capture -> capture.inbox().equals(inbox))) {
                    store.schema().apply(List.of(new Capture.Remove(inbox)));
                    notice.accept(
                            "The capture for " + inbox.locality() + " is removed."
                                    + (store.read(tx -> tx.inboxes().isEmpty(inbox))
                                            ? ""
                                            : " The changes that it has collected stay, for a later capture or until 'klaim remove'."));
                    any = true;
                }
            }
        }
        return any;
    }

    private Refusal nothingDeclared() {
        return new Refusal(name + " follows no table; declare one as in `newloc(orders : changes(key id, item))`");
    }
}
