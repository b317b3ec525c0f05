package io.klaimflow.runtime.admin;

import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** How operators' commands reach their stores. */
public final class StoreAccess {
    /** One read: small enough for any heap, and for a running program not to notice. */
    public static final Limit PAGE = new Limit(1000, 4L << 20);

    /** As a limit, it asks for every row. */
    static final int ALL = Integer.MAX_VALUE;

    private static final int MOST_OFFERED = 50_000;
    private static final int ATTEMPTS = 8;
    private static final long FIRST_PAUSE_MILLIS = 20;

    private StoreAccess() {}

    /**
     * The stores that have been set up, by site, the default first.
     *
     * @throws StoreException.Absent if there is none at all
     */
    public static Map<String, Store> existing(Sites sites) {
        return reachable(sites, outage -> {
            throw outage;
        });
    }

    /** Like {@link #existing}, but of the stores beside the default one, it only reports those that are down. */
    public static Map<String, Store> reachable(Sites sites, Consumer<StoreException.Outage> down) {
        Map<String, Store> stores = new LinkedHashMap<>();
        List<StoreException.Absent> absent = new ArrayList<>();
        for (String site : sites.names()) {
            try {
                stores.put(site, sites.open(site, false));
            } catch (StoreException.Absent e) {
                absent.add(e);
            } catch (StoreException.Outage outage) {
                if (stores.isEmpty()) {
                    throw outage;
                }
                down.accept(outage);
            }
        }
        if (stores.isEmpty()) {
            throw absent.get(0);
        }
        return stores;
    }

    /** @throws Refusal if there is no such site */
    static Store at(Sites sites, InstanceRef ref) {
        if (!sites.names().contains(ref.site())) {
            throw new Refusal(
                    "there is no site '" + ref.site() + "'; the sites are " + String.join(", ", sites.names()));
        }
        return sites.open(ref.site(), false);
    }

    /** How many instances of the kind the stores hold, of one program. */
    static long count(Sites sites, InstanceCount.Kind kind, String program) {
        return existing(sites).values().stream()
                .flatMap(store -> store.read(tx -> tx.tally(kind)).stream())
                .filter(tally -> tally.program().equals(program))
                .mapToLong(InstanceCount::count)
                .sum();
    }

    /**
     * Writes, and starts over after an outage that struck before the work was done. One that strikes the commit is not
     * retried: no progress row could tell whether the first try went through.
     */
    static <T> T write(Store store, Function<Transaction, T> work) {
        AtomicBoolean committing = new AtomicBoolean();
        for (int attempt = 1; ; attempt++) {
            try {
                return store.write(tx -> {
                    T result = work.apply(tx);
                    tx.flush();
                    committing.set(true);
                    return result;
                });
            } catch (StoreException.Outage e) {
                if (committing.get()) {
                    throw new StoreException.Outage(
                            e.getMessage() + "; the change may or may not have been made, so look before repeating it",
                            e);
                }
                if (attempt == ATTEMPTS || !pause(FIRST_PAUSE_MILLIS << attempt)) {
                    throw e;
                }
            }
        }
    }

    /** Starts work that may be repeated over after an outage, such as another's change of the same rows. */
    static void retrying(Runnable work) {
        for (int attempt = 1; ; attempt++) {
            try {
                work.run();
                return;
            } catch (StoreException.Outage e) {
                if (attempt == ATTEMPTS || !pause(FIRST_PAUSE_MILLIS << attempt)) {
                    throw e;
                }
            }
        }
    }

    /** Says whether the thread may go on, which it may not once it is interrupted. */
    public static boolean pause(long millis) {
        try {
            Thread.sleep(millis);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** The rows of a table that is listed by growing id. Each page is a transaction of its own, read when it is reached. */
    public static <R> Stream<R> rows(
            Store store, BiFunction<Transaction, Long, List<R>> pageAfter, ToLongFunction<R> id) {
        Function<Long, List<R>> read = after -> store.read(tx -> pageAfter.apply(tx, after));
        return Stream.iterate(
                        read.apply(0L),
                        page -> !page.isEmpty(),
                        page -> read.apply(id.applyAsLong(page.get(page.size() - 1))))
                .flatMap(List::stream);
    }

    /**
     * Offers the rows that follow a place, site by site, until {@code limit} are accepted or very many are not.
     *
     * @return the place to go on from, unless no row follows
     */
    public static <R> Optional<InstanceRef> offer(
            Sites sites,
            InstanceRef after,
            int limit,
            BiFunction<Transaction, Long, List<R>> pageAfter,
            ToLongFunction<R> id,
            BiPredicate<InstanceRef, R> accepts) {
        int accepted = 0;
        int offered = 0;
        InstanceRef reached = after;
        for (Map.Entry<String, Store> site : existing(sites).entrySet()) {
            int order = sites.names().indexOf(site.getKey()) - sites.names().indexOf(after.site());
            if (order < 0) {
                continue;
            }
            long firstAfter = order == 0 ? after.id() : 0;
            Iterator<R> rows = rows(site.getValue(), (tx, last) -> pageAfter.apply(tx, Math.max(last, firstAfter)), id)
                    .iterator();
            while (rows.hasNext()) {
                R row = rows.next();
                if (limit != ALL && (accepted == limit || offered++ == MOST_OFFERED)) {
                    return Optional.of(reached);
                }
                reached = new InstanceRef(site.getKey(), id.applyAsLong(row));
                accepted += accepts.test(reached, row) ? 1 : 0;
            }
        }
        return Optional.empty();
    }
}
