package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.runtime.error.Invariants;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The right to change which plan of a program is in force. Tickets are numbered in the default store, and a newer one voids all
 * older ones. A takeover stamps its ticket on each store before it reads the streams there, and each of its writes of streams, progress rows, plans and generations checks the stamp
 * in the same transaction. So it is a fencing token: what a takeover has read, no rival can change without its noticing.
 */
final class Ticket {
    /** Another takeover has come, or a store was restored. Nothing that was read can be trusted, so the holder starts again. */
    static final class Superseded extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Superseded() {
            super(null, null, false, false);
        }
    }

    private final String program;
    private final Store defaultStore;
    private final long number;
    private final Set<Store> stamped = new LinkedHashSet<>();

    /**
     * Draws a new ticket.
     *
     * @param chance any random number. It leaves numbers out, so that a counter that was restored does not give one out again.
     */
    Ticket(String program, Store defaultStore, long chance, Admission admission) {
        this.program = program;
        this.defaultStore = defaultStore;
        this.number = defaultStore.write(transaction -> {
            long next = transaction.catalog().ticket(program) + 1 + Math.floorMod(chance, 1 << 20);
            admission.admit(transaction);
            transaction.catalog().setTicket(program, next);
            return next;
        });
        stamped.add(defaultStore);
        admission.admitted(defaultStore);
    }

    /** Stamps those of the stores that this ticket has not stamped yet, and says whether there were any. */
    boolean stamp(List<Store> stores) {
        List<Store> fresh =
                stores.stream().filter(store -> !stamped.contains(store)).toList();
        for (Store store : fresh) {
            long found = store.write(transaction -> raise(transaction.catalog(), number));
            if (found >= number) {
                // If the default store was restored, its count has fallen behind and must catch up.
                defaultStore.write(transaction -> raise(transaction.catalog(), found));
                throw new Superseded();
            }
            stamped.add(store);
        }
        return !fresh.isEmpty();
    }

    /** The default store is first. */
    List<Store> stores() {
        return List.copyOf(stamped);
    }

    /** Gives the number that was there before. */
    private long raise(Catalog catalog, long to) {
        long found = catalog.ticket(program);
        catalog.setTicket(program, Math.max(found, to));
        return found;
    }

    /** A write transaction that only commits while the store bears this ticket. */
    <T> T write(Store store, Function<Transaction, T> work) {
        Invariants.check(stamped.contains(store), "a takeover writes only to stores that it has stamped");
        return store.write(transaction -> {
            require(transaction.catalog());
            return work.apply(transaction);
        });
    }

    /** In a write, the stamp then stays as it is until the transaction ends. */
    void require(Catalog catalog) {
        if (catalog.ticket(program) != number) {
            throw new Superseded();
        }
    }

    void execute(Store store, Consumer<Transaction> work) {
        write(store, transaction -> {
            work.accept(transaction);
            return true;
        });
    }

    boolean isNewest() {
        return defaultStore.read(transaction -> transaction.catalog().ticket(program)) == number;
    }
}
