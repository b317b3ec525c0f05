package io.klaimflow.benchmark;

import java.util.List;

/** The workloads of loops over tables, joins and choices. */
final class Workflows {
    /** How many rows one condition picks. */
    static final int PICKED = 100;

    /** A prime, by which the rows' values jump about. */
    private static final long JUMP = 104_729;

    private static final String EACH_ROW = """
            newloc(ticks : sql). newloc(accounts : table(key id, due, name)). newloc(s1 : sql).
            in(!tick)@ticks. each(!id, !due, !name)@accounts%s. out(due)@s1
            """;

    private static final String CHILDREN = """
            newloc(jobs : sql). newloc(answers : sql). newloc(s1 : sql). newloc(done : sql).
            in(!n)@jobs. { each(i = range(1, n + 1)). in(i)@answers. out(i)@s1 }. out(n)@done
            """;

    private static final String SELECT = """
            newloc(orders : sql). newloc(cancellations : sql). newloc(payments : sql). newloc(shipped : sql).
            in(!id, !item)@orders.
            select { in(id)@cancellations } or { in(id, !amount)@payments. out(id, item, amount)@shipped }
            """;

    private Workflows() {}

    static Workload eachRow(int rows) {
        return overAccounts("each over " + Workloads.number(rows) + " rows", rows, rows, 1, "", rows);
    }

    /** Its rate is in picks. Adding zero keeps the comparison from the database. */
    static Workload pick(int rows, int picks, boolean byIndex) {
        String where = " where(%1$s > (tick - 1) * %2$d and %1$s <= tick * %2$d)"
                .formatted(byIndex ? "due" : "due + 0", PICKED);
        String name = picks + " picks of " + PICKED + " in " + Workloads.number(rows) + " rows, by "
                + (byIndex ? "index" : "scan");
        return overAccounts(name, picks, rows, picks, where, picks * PICKED);
    }

    private static Workload overAccounts(String name, int items, int rows, int ticks, String where, int visited) {
        return Workload.of(name, items, EACH_ROW.formatted(where))
                .locking()
                .withTable(database -> List.of(
                        "CREATE TABLE accounts (id bigint PRIMARY KEY, due bigint, name text)",
                        "INSERT INTO accounts SELECT i, i * " + JUMP + " % " + rows + " + 1, 'name' || i FROM "
                                + database.series(rows),
                        "CREATE INDEX accounts_by_due ON accounts (due)",
                        "ANALYZE accounts"))
                .from(new Input("ticks", ticks, "i"))
                .leaving(Expected.of("s1", visited, due -> "[" + due + "]"))
                .build();
    }

    static Workload children(int count) {
        return Workload.of("a block of " + Workloads.number(count) + " children that wait", count, CHILDREN)
                .locking()
                .from(new Input("jobs", 1, Integer.toString(count)))
                .thenFrom(new Input("answers", count, count + 1 + " - i"))
                .leaving(Expected.of("s1", count, i -> "[" + i + "]"))
                .leaving(Expected.only("done", "[" + count + "]"))
                .build();
    }

    /** {@link Workloads#join}, where the payment is the second of two branches. */
    static Workload select(int orders) {
        return Workload.of("select " + Workloads.number(orders), orders, SELECT)
                .locking()
                .from(Workloads.orders(orders))
                .thenFrom(Workloads.payments(orders, orders + 1 + " - i"))
                .leaving(Expected.of("shipped", orders, Workloads::shipment))
                .build();
    }
}
