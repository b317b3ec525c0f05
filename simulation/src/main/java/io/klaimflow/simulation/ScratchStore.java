package io.klaimflow.simulation;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.sql.SqlDriver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A SQLite file that outlives the simulated processes, with the postings of the transactions that it holds. */
final class ScratchStore implements AutoCloseable {
    private final Path file;
    private final EffectLedger effects;
    private final List<EffectLedger.Posting> postings = new ArrayList<>();
    private Store store;
    private int postingsInBackup;

    ScratchStore(Path file, EffectLedger effects) {
        this.file = file;
        this.effects = effects;
        this.store = open(file);
    }

    private static Store open(Path file) {
        return new SqlDriver().open(file.toString(), true);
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

    void backUp() {
        copy(file, backup());
        postingsInBackup = postings.size();
    }

    /** Processes that are running do not notice. */
    void restore() {
        copy(backup(), file);
        postings.subList(postingsInBackup, postings.size()).clear();
    }

    private Path backup() {
        return file.resolveSibling(file.getFileName() + ".backup");
    }

    private void copy(Path from, Path to) {
        // Closing moves the log into the file.
        store.close();
        try {
            Files.copy(from, to, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
            public List<Space> spaces() {
                return store.spaces();
            }

            @Override
            public void create(Space space) {
                store.create(space);
            }

            @Override
            public void index(Space space, Shape shape) {
                store.index(space, shape);
            }

            @Override
            public void watch(Space space, String program) {
                store.watch(space, program);
            }

            @Override
            public void check(UserTable table) {
                store.check(table);
            }

            @Override
            public void install(Capture capture) {
                store.install(capture);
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
