package io.klaimflow.runtime;

import io.klaimflow.runtime.admin.UnmatchedTuples;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.TextCache;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Warns, once for each space of a run's triggers, of tuples that nothing will ever take. */
final class UnmatchedWatch {
    private static final long FIRST_PAUSE_MILLIS = 1000;
    private static final long LONGEST_PAUSE_MILLIS = 10_000;

    private final Sites sites;
    private final Supervisor supervisor;
    private final List<Space> unwarned;
    private final TextCache texts = new TextCache();

    UnmatchedWatch(ProgramText text, Sites sites, Supervisor supervisor) {
        this.sites = sites;
        this.supervisor = supervisor;
        this.unwarned = new ArrayList<>(text.triggerHeads().stream()
                .map(text::source)
                .filter(Space::isSql)
                .distinct()
                .toList());
        texts.add(text);
    }

    /** Returns when the run has ended. */
    void watch() {
        for (long pause = FIRST_PAUSE_MILLIS;
                !supervisor.awaitEnd(pause);
                pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            unwarned.removeIf(this::warns);
        }
    }

    private boolean warns(Space space) {
        try {
            Store store = sites.open(sites.siteOf(space.name()), false);
            long count = store.read(tx -> tx.spaces().lastId(space)).isEmpty()
                    ? 0
                    : new UnmatchedTuples(store, texts).count(space);
            if (count > 0) {
                supervisor
                        .observer()
                        .warn(space.name() + " has " + String.format(Locale.ROOT, "%,d", count)
                                + (count == 1 ? " tuple" : " tuples")
                                + " that no trigger or other action of any program matches; see 'klaim get "
                                + space.name() + "'");
            }
            return count > 0;
        } catch (StoreException | RunFailure failure) {
            // The stages report a store's failure, and a text that has gone was another program's.
            return false;
        }
    }
}
