package io.klaimflow.cluster;

import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Writes numbered orders at a steady rate, and a little later their payments, each once and whatever the servers do. */
final class Load implements AutoCloseable {
    static final int CUSTOMERS = 1000;

    private static final long TICK_MILLIS = 250;
    private static final long PAYMENT_DELAY_MILLIS = 1000;

    private final Database shop;
    private final Database warehouse;
    private final long perSecond;
    private final Thread thread = new Thread(this::feed, "load");
    private volatile boolean closed;
    private volatile boolean isPaying;

    Load(Database shop, Database warehouse, long perSecond) throws SQLException {
        this.shop = shop;
        this.warehouse = warehouse;
        this.perSecond = perSecond;
        for (Database database : List.of(shop, warehouse)) {
            database.execute("CREATE TABLE fed AS SELECT 0::bigint AS last");
        }
        warehouse.execute(
                "INSERT INTO space_customers (tuple) SELECT jsonb_build_array(n, 'region' || n % 7) FROM generate_series(0, "
                        + (CUSTOMERS - 1) + ") n");
        thread.setDaemon(true);
        thread.start();
    }

    /** The number of the newest order. */
    long fed() throws SQLException {
        return shop.number("SELECT last FROM fed");
    }

    /** Until then every order has to wait, however far the program is behind. */
    void startPaying() {
        isPaying = true;
    }

    private void feed() {
        long startNanos = System.nanoTime();
        while (!closed) {
            long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
            try {
                order(millis * perSecond / 1000);
                if (isPaying) {
                    pay((millis - PAYMENT_DELAY_MILLIS) * perSecond / 1000);
                }
            } catch (SQLException e) {
                // A server is restarting. The next tick makes up for this one.
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS));
        }
    }

    /** Ends the steady load, brings the orders up to that many, and pays them all. Gives their number. */
    long finish(long atLeast) throws InterruptedException, SQLException {
        close();
        order(atLeast);
        pay(fed());
        return fed();
    }

    private void order(long last) throws SQLException {
        insert(shop, "space_orders", "n, n % " + CUSTOMERS, last);
    }

    private void pay(long last) throws SQLException {
        insert(warehouse, "space_payments", "n, 3 * n", last);
    }

    /** The count commits with the rows, so a commit whose outcome is unknown does no harm. */
    private static void insert(Database database, String table, String fields, long last) throws SQLException {
        database.execute("INSERT INTO " + table + " (tuple) SELECT jsonb_build_array(" + fields
                + ") FROM fed, generate_series(last + 1, " + last
                + ") n ORDER BY n; UPDATE fed SET last = greatest(last, " + last + ")");
    }

    @Override
    public void close() throws InterruptedException {
        closed = true;
        thread.join();
    }
}
