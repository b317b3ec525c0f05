package io.klaimflow.simulation;

import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreSchema;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.sql.SqlDriver;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A SQLite file that outlives the simulated processes, with the postings of the transactions that it holds. */
final class ScratchStore implements AutoCloseable {
    private final Path file;
    private final EffectLedger effects;
    private final List<EffectLedger.Posting> postings = new ArrayList<>();
    private Store store;

    ScratchStore(Path file, EffectLedger effects) {
        this.file = file;
        this.effects = effects;
        this.store = open(file);
    }

    private static Store open(Path file) {
        return new SqlDriver().open(file.toString(), Driver.Access.CREATE);
    }

    Path file() {
        return file;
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
        store = open(file);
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
                return process.read(() -> store.read(work));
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
