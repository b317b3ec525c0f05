package io.klaimflow.simulation;

import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreSchema;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.sql.SqlDriver;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A database that outlives the simulated processes, with the postings of the transactions that it holds. */
final class ScratchStore implements AutoCloseable {
    final String url;
    private final ScratchDatabases databases;
    private final SqlDriver driver;
    private final EffectLedger effects;
    private final List<EffectLedger.Posting> postings = new ArrayList<>();
    private Store store;

    ScratchStore(ScratchDatabases databases, SqlDriver driver, EffectLedger effects) {
        this.url = databases.create();
        this.databases = databases;
        this.driver = driver;
        this.effects = effects;
        this.store = driver.open(url, Driver.Access.CREATE);
    }

    /** Without faults, and unseen by the books. */
    Store store() {
        return store;
    }

    List<EffectLedger.Posting> postings() {
        return postings;
    }

    /** Closes the store meanwhile, so that its database can be copied. Processes that are running do not notice. */
    void whileClosed(Runnable work) {
        store.close();
        work.run();
        store = driver.open(url, Driver.Access.CREATE);
    }

    /** The store as one process has it. */
    Store seenBy(SimulatedProcess process) {
        return new Store() {
            @Override
            public <T> T write(Function<Transaction, T> work) {
                return process.write(beforeCommit -> effects.record(
                        postings,
                        () -> store.write(transaction -> {
                            T result = work.apply(transaction);
                            beforeCommit.run();
                            return result;
                        })));
            }

            @Override
            public <T> T read(Function<Transaction, T> work) {
                return process.read(() ->
                        store.read(transaction -> work.apply(databases.duringRead(transaction, process::giveWay))));
            }

            @Override
            public String id() {
                return store.id();
            }

            @Override
            public String address() {
                return store.address();
            }

            @Override
            public Watch watch(Runnable action) {
                return () -> {};
            }

            @Override
            public StoreSchema schema() {
                return store.schema();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void close() {
        store.close();
    }
}
