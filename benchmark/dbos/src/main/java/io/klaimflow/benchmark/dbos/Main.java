package io.klaimflow.benchmark.dbos;

import com.zaxxer.hikari.HikariDataSource;
import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.context.WorkflowOptions;
import dev.dbos.transact.txstep.JdbcStepFactory;
import java.net.URI;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;

/** {@code JDBC_URL TUPLES [SERVICE_URL CALLS]}: runs a workflow for each tuple, which moves it or makes calls, and prints the seconds that they take once warm. */
public final class Main {
    /** Enough that commits share their flushes, and that the processor never waits for the disk. */
    private static final int THREADS = 16;

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException, ExecutionException {
        int tuples = Integer.parseInt(arguments[1]);
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try (HikariDataSource pool = pool(arguments[0]);
                DBOS dbos = new DBOS(DBOSConfig.defaults("benchmark").withDataSource(pool))) {
            JdbcStepFactory steps = new JdbcStepFactory(dbos, pool);
            System.setProperty("http.maxConnections", Integer.toString(THREADS));
            Mover mover = dbos.registerProxy(
                    Mover.class,
                    arguments.length > 2
                            ? new CallSteps(dbos, steps, URI.create(arguments[2]), Integer.parseInt(arguments[3]))
                            : new TwoSteps(steps));
            dbos.launch();
            // With so few tuples the JVM's warm-up would weigh more than it does on the others.
            int untimed = tuples / 3;
            moveAll(mover, threads, LongStream.rangeClosed(1, untimed));
            long startNanos = System.nanoTime();
            moveAll(mover, threads, LongStream.rangeClosed(untimed + 1, tuples));
            System.out.println((System.nanoTime() - startNanos) / 1e9 * tuples / (tuples - untimed));
        } finally {
            threads.shutdownNow();
        }
    }

    private static HikariDataSource pool(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        // DBOS keeps some for its own listening and polling.
        pool.setMaximumPoolSize(THREADS + 4);
        return pool;
    }

    private static void moveAll(Mover mover, ExecutorService threads, LongStream ids)
            throws InterruptedException, ExecutionException {
        for (Future<Long> moved :
                threads.invokeAll(ids.mapToObj(id -> workflow(mover, id)).toList())) {
            moved.get();
        }
    }

    /** It is called directly, which is quicker than through a queue. Its id keeps it from running twice. */
    @SuppressWarnings("try")
    private static Callable<Long> workflow(Mover mover, long id) {
        return () -> {
            try (WorkflowOptions.Guard named = new WorkflowOptions("move-" + id).setContext()) {
                mover.move(id);
                return id;
            }
        };
    }
}
