package io.klaimflow.sql;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.Waiters;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test a new store with the space {@code main}. */
@Timeout(120)
abstract class StoreFixture {
    static final Space MAIN = new Space("main");
    static final String PROGRAM = "p";
    static final Limit ALL = new Limit(100_000, Long.MAX_VALUE);

    final Database database;
    final Store store;
    private final Database.Kind kind;

    StoreFixture(Database.Kind kind, Path directory) {
        this.kind = kind;
        database = either(directory.resolve("store.db"));
        store = database.open();
        store.schema().create(MAIN);
    }

    @AfterEach
    final void closeStore() {
        store.close();
    }

    /** Another empty database of this test's kind. */
    final Database either(Path file) {
        return onSqlite() ? Database.sqlite(file) : Database.postgres();
    }

    final boolean onSqlite() {
        return kind == Database.Kind.SQLITE;
    }

    final void change(Consumer<Transaction> work) {
        store.write(tx -> {
            work.accept(tx);
            return true;
        });
    }

    final <T> T read(Function<Transaction, T> work) {
        return store.read(work);
    }

    final <T> T write(Function<Transaction, T> work) {
        return store.write(work);
    }

    final void add(Space space, List<List<Value>> tuples) {
        change(tx -> tx.spaces().add(space, tuples));
    }

    final List<List<Value>> claim(Pattern pattern, Limit limit) {
        return tuplesOf(write(tx -> tx.spaces().claim(MAIN, pattern, limit)).readable());
    }

    final List<Spaces.Row> find(Space space, Pattern pattern) {
        return read(tx -> find(tx.spaces(), space, pattern));
    }

    static List<Spaces.Row> find(Spaces spaces, Space space, Pattern pattern) {
        Seek<List<Value>> seek = new Seek<>(pattern.key(), Seek.START, ALL.rows());
        return spaces.find(space, pattern.shape(), List.of(seek), ALL.bytes())
                .get(0)
                .rows();
    }

    final List<List<Value>> contents(Space space) {
        return tuplesOf(read(tx -> tx.spaces().scan(space, Seek.START, Long.MAX_VALUE, ALL))
                .readable());
    }

    static List<List<Value>> tuplesOf(List<Spaces.Row> rows) {
        return rows.stream().map(Spaces.Row::tuple).toList();
    }

    static List<List<Value>> tuples(String... json) {
        return Stream.of(json).map(Json::parseTuple).toList();
    }

    static List<List<Value>> tuples(int count, IntFunction<String> json) {
        return IntStream.range(0, count).mapToObj(json).map(Json::parseTuple).toList();
    }

    /** @param code as {@link Shape#code} spells it */
    static Shape shape(String code) {
        return Shape.of(code);
    }

    /** @param key the JSON of each actual field */
    static Pattern pattern(String code, String... key) {
        return new Pattern(shape(code), Stream.of(key).map(Json::parse).toList());
    }

    static StoredInstance instance(int position) {
        return new StoredInstance(
                position + 1, null, "text", position, "{}", Map.of(), InstanceState.Ready.INSTANCE, null, 0);
    }

    static Waiters.Waiter waiter(String program, long queue, String key, OptionalLong deadline) {
        return new Waiters.Waiter(program, instance(1), queue, key, 5, deadline);
    }

    /** Runs the task on several threads that start together. */
    static <T> List<T> together(int threads, Callable<T> task) throws InterruptedException, ExecutionException {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            CyclicBarrier start = new CyclicBarrier(threads);
            Callable<T> onceAllAreThere = () -> {
                start.await();
                return task.call();
            };
            List<T> results = new ArrayList<>();
            for (Future<T> result : pool.invokeAll(Collections.nCopies(threads, onceAllAreThere))) {
                results.add(result.get());
            }
            return results;
        } finally {
            pool.shutdownNow();
        }
    }
}
