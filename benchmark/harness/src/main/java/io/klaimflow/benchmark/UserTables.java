package io.klaimflow.benchmark;

import java.util.List;
import java.util.stream.Stream;

/** The workloads on users' own tables. Each target is analyzed while it is empty, which misleads the planner. */
final class UserTables {
    private static final int CUSTOMERS = 1000;

    /** A prime, by which rows jump about. */
    private static final long JUMP = 104_729;

    private static final String INVOICE = """
            newloc(orders : queue(id, customer, amount)).
            newloc(customers : table(key id, name)).
            newloc(invoices : table(%sid, name, amount)).
            in(!id, !customer, !amount)@orders. read(customer, !name)@customers. out(id, name, amount)@invoices
            """;
    private static final String BALANCE = """
            newloc(orders : queue(id, customer, amount)).
            newloc(balances : table(key id, total)).
            in(!id, !customer, !amount)@orders.
            """;
    private static final String ADD =
            "if readp(customer, !total)@balances then out(customer, total + amount)@balances else out(customer, amount)@balances";
    private static final String COPY = """
            newloc(items : changes(key id, name, amount)).
            newloc(s1 : table(key id, name, amount)).
            in(!op, !id, !name, !amount)@items.
            if op == "delete" then delete(id, _, _)@s1 else out(id, name, amount)@s1
            """;
    private static final String TAKE_ORDERS = "DELETE FROM orders WHERE id > 0";
    private static final String REPLACE =
            " ON CONFLICT (id) DO UPDATE SET name = excluded.name, amount = excluded.amount";

    private UserTables() {}

    /** An {@code integer} key is the row's own number in SQLite, as users mostly have it. */
    private static String table(String name, String columns) {
        return "CREATE TABLE " + name + " (id integer PRIMARY KEY, " + columns + ")";
    }

    private static List<String> orders(Database database, int count, String customer) {
        return List.of(
                "INSERT INTO orders SELECT i, " + customer + ", i % 100 FROM " + database.series(count),
                "ANALYZE orders");
    }

    static Workload invoices(int orders, boolean upserts) {
        return Workload.of(
                        "queue, look-up and " + (upserts ? "upsert " : "insert ") + Workloads.number(orders),
                        orders,
                        INVOICE.formatted(upserts ? "key " : ""))
                .withTable(database -> List.of(
                        table("orders", "customer integer, amount integer"),
                        table("customers", "name text"),
                        table("invoices", "name text, amount integer"),
                        "INSERT INTO customers SELECT i, 'name' || i FROM " + database.series(CUSTOMERS),
                        "ANALYZE customers",
                        "ANALYZE invoices"))
                .fromRows(database -> orders(database, orders, "i * " + JUMP + " % " + CUSTOMERS + " + 1"))
                .leaving(Expected.empty("orders").inTable("id"))
                .leaving(Expected.of(
                                "invoices",
                                orders,
                                i -> "[" + i + ",\"name" + (i * JUMP % CUSTOMERS + 1) + "\"," + i % 100 + "]")
                        .inTable("id, name, amount"))
                .floorOf(database -> List.of(
                        "INSERT INTO invoices SELECT o.id, name, amount FROM orders o JOIN customers c ON c.id = customer WHERE true"
                                + (upserts ? REPLACE : ""),
                        TAKE_ORDERS))
                .build();
    }

    /** Each order has a balance of its own, so that the floor writes as many rows. Every other balance is there already. */
    static Workload balances(int orders, boolean atomic) {
        return Workload.of(
                        "read and upsert " + Workloads.number(orders) + (atomic ? " in atomic" : ""),
                        orders,
                        BALANCE + (atomic ? "atomic { " + ADD + " }" : ADD))
                .locking()
                .withTable(database -> List.of(
                        table("orders", "customer integer, amount integer"),
                        table("balances", "total integer"),
                        "ANALYZE balances"))
                .fromRows(database -> Stream.concat(
                                orders(database, orders, "i").stream(),
                                Stream.of(
                                        "INSERT INTO balances SELECT 2 * i, 1000 FROM " + database.series(orders / 2)))
                        .toList())
                .leaving(Expected.empty("orders").inTable("id"))
                .leaving(Expected.of("balances", orders, i -> "[" + i + "," + (i % 100 + (i % 2 == 0 ? 1000 : 0)) + "]")
                        .inTable("id, total"))
                .floorOf(database -> List.of(
                        "INSERT INTO balances SELECT customer, amount FROM orders WHERE true"
                                + " ON CONFLICT (id) DO UPDATE SET total = balances.total + excluded.total",
                        TAKE_ORDERS))
                .build();
    }

    /** Both databases get the rows, and the floor applies those of the second. */
    static Workload copy(int rows) {
        return Workload.of("copy through changes " + Workloads.number(rows), rows, COPY)
                .locking()
                .crossing()
                .withTable(database -> List.of(
                        table("items", "name text, amount integer"),
                        table("s1", "name text, amount integer"),
                        "INSERT INTO items SELECT i, 'name' || i, i % 100 FROM " + database.series(rows),
                        "ANALYZE items",
                        "ANALYZE s1"))
                .fromChanges()
                .leaving(Expected.of("s1", rows, i -> "[" + i + ",\"name" + i + "\"," + i % 100 + "]")
                        .inTable("id, name, amount"))
                .floor(database -> "INSERT INTO s1 SELECT * FROM items WHERE true" + REPLACE)
                .build();
    }
}
