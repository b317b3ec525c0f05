package io.klaimflow.benchmark;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.stream.IntStream;

/** The programs, with their inputs, results and floors. */
final class Workloads {
    /** A prime, so that steps of any length visit every word. */
    private static final int VOCABULARY = 10_007;

    /** A prime, by which orders jump about among the customers. */
    private static final long JUMP = 104_729;

    private static final int RANGE = 100;

    static final String FIRST_FIELD = """
            newloc(main : sql). newloc(s1 : sql).
            in(!x, !y)@main. out(x)@s1
            """;

    private static final String EMIT = """
            newloc(ranges : sql). newloc(s1 : sql).
            in(!from, !to)@ranges. each(i = range(from, to)). out("key" + str(i), i)@s1
            """;

    private static final String ENRICH = """
            newloc(orders : sql). newloc(customers : sql). newloc(enriched : sql).
            in(!id, !customer)@orders. read(customer, !name)@customers. out(id, name)@enriched
            """;

    private static final String JOIN = """
            newloc(orders : sql). newloc(payments : sql). newloc(shipped : sql).
            in(!id, !item)@orders. in(id, !amount)@payments. out(id, item, amount)@shipped
            """;

    private static final String WORD_COUNT = """
            newloc(lines : sql). newloc(counts : sql).
            in(!line)@lines.
            each(word = split(lower(line), " ")).
            """;
    private static final String INCREMENT =
            "if inp(word, !n)@counts then out(word, n + 1)@counts else out(word, 1)@counts";
    private static final String BY_KEY = """
            newloc(main : sql). newloc(gate : sql). newloc(s1 : sql).
            in(!x, !y)@main by(x).
            if x == "stuck" then in(y)@gate else out(x)@s1
            """;

    private static final String COUNTER_AS_LOCK = """
            newloc(events : sql). newloc(state : sql).
              out("total", 0)@state
            | in(!n)@events. in("total", !t)@state. out("total", t + n)@state
            """;

    private Workloads() {}

    static Workload move(int tuples) {
        return moving("move " + number(tuples), tuples)
                .from(keys(1, tuples))
                .floor(database -> "INSERT INTO space_s1 (tuple) SELECT " + database.tupleOf(database.field(0))
                        + " FROM space_main ORDER BY id")
                .build();
    }

    static Workload cross(int tuples) {
        return moving("cross " + number(tuples), tuples)
                .crossing()
                .from(keys(1, tuples))
                .build();
    }

    static Workload moveBehindOthers(int tuples) {
        return moving("move " + number(tuples) + " behind as many others", tuples)
                .from(new Input("main", tuples, "'other' || i, i, i"))
                .from(keys(1, tuples))
                .leaving(Expected.of("main", tuples, i -> "[\"other" + i + "\"," + i + "," + i + "]"))
                .build();
    }

    /** The move with no input yet. */
    static Workload standingMove() {
        return moving("standing move", 0).build();
    }

    private static Workload.Builder moving(String name, int tuples) {
        return Workload.of(name, tuples, FIRST_FIELD).leaving(moved(tuples)).inOrder();
    }

    static Input keys(int first, int count) {
        String number = "(i + " + (first - 1) + ")";
        return new Input("main", count, "'key' || " + number + ", " + number);
    }

    static Expected moved(int tuples) {
        return Expected.of("s1", tuples, i -> "[\"key" + i + "\"]");
    }

    static Workload emit(int about) {
        int tuples = about / RANGE * RANGE;
        return Workload.of("emit " + number(tuples), tuples, EMIT)
                // A batch counts ranges, and all of them would fit into too few to time.
                .flags("--batch", "100")
                .from(new Input("ranges", tuples / RANGE, "(i - 1) * " + RANGE + " + 1, i * " + RANGE + " + 1"))
                .leaving(Expected.of("s1", tuples, i -> "[\"key" + i + "\"," + i + "]"))
                .floor(database -> database.insertion(new Input("s1", tuples, "'key' || i, i")))
                .build();
    }

    static Workload enrich(int orders) {
        return Workload.of("enrich " + number(orders), orders, ENRICH)
                .from(new Input("customers", orders, "i, 'name' || i"))
                .from(new Input("orders", orders, "i, i * " + JUMP + " % " + orders + " + 1"))
                .leaving(Expected.of("customers", orders, i -> "[" + i + ",\"name" + i + "\"]"))
                .leaving(Expected.of("enriched", orders, i -> "[" + i + ",\"name" + (i * JUMP % orders + 1) + "\"]"))
                .inOrder()
                .floor(database -> joined(database, "customers", 1, "enriched", database.field(0) + ", found"))
                .build();
    }

    static Workload join(int orders) {
        return Workload.of("join " + number(orders), orders, JOIN)
                .locking()
                .from(orders(orders))
                .thenFrom(payments(orders, orders + 1 + " - i"))
                .leaving(Expected.of("shipped", orders, Workloads::shipment))
                .floor(database -> joined(
                        database, "payments", 0, "shipped", database.field(0) + ", " + database.field(1) + ", found"))
                .build();
    }

    /** Orders for which no payment has come. */
    static Workload unpaid(int orders) {
        return Workload.of("unpaid " + number(orders), orders, JOIN)
                .from(orders(orders))
                .build();
    }

    /**
     * Joins the orders' field {@code key} to the first field of another space, whose second is then {@code found}.
     * SQLite indexes a materialized table by itself, and would otherwise read the space once for each order.
     */
    private static String joined(Database database, String other, int key, String result, String fields) {
        return "WITH other (wanted, found) AS MATERIALIZED (SELECT " + database.field(0) + ", " + database.field(1)
                + " FROM space_" + other
                + ") INSERT INTO space_" + result + " (tuple) SELECT " + database.tupleOf(fields)
                + " FROM space_orders CROSS JOIN other WHERE wanted = " + database.field(key);
    }

    static Input orders(int count) {
        return new Input("orders", count, "i, 'item' || i");
    }

    /** @param order the order that payment {@code i} is for, as SQL */
    static Input payments(int count, String order) {
        return new Input("payments", count, order + ", 2 * (" + order + ")");
    }

    static String shipment(int order) {
        return "[" + order + ",\"item" + order + "\"," + 2L * order + "]";
    }

    /** Tuples of one key, of which the first waits for ever. */
    static Workload stuck(int tuples) {
        return Workload.of("stuck " + number(tuples), tuples, BY_KEY)
                .from(new Input("main", tuples, "'stuck', i"))
                .build();
    }

    static Workload wordCount(int lines, int wordsPerLine) {
        return wordCount(lines, wordsPerLine, "", INCREMENT);
    }

    static Workload atomicWordCount(int lines, int wordsPerLine) {
        return wordCount(lines, wordsPerLine, " in atomic", "atomic { " + INCREMENT + " }");
    }

    private static Workload wordCount(int lines, int wordsPerLine, String variant, String increment) {
        String line = IntStream.rangeClosed(1, wordsPerLine)
                .mapToObj(place -> "'w' || (i * " + place + " % " + VOCABULARY + ")")
                .collect(joining(" || ' ' || "));
        int[] counts = new int[VOCABULARY];
        for (long i = 1; i <= lines; i++) {
            for (int place = 1; place <= wordsPerLine; place++) {
                counts[(int) (i * place % VOCABULARY)]++;
            }
        }
        return Workload.of(
                        "count " + number(lines) + " " + wordsPerLine + "-word lines" + variant,
                        lines * wordsPerLine,
                        WORD_COUNT + increment)
                .locking()
                .from(new Input("lines", lines, line))
                .leaving(Expected.of(
                        "counts",
                        () -> IntStream.range(0, VOCABULARY).filter(word -> counts[word] > 0),
                        word -> "[\"w" + word + "\"," + counts[word] + "]"))
                .floor(database -> "INSERT INTO space_counts (tuple) SELECT " + database.tupleOf("value, count(*)")
                        + " FROM space_lines, " + database.words("lower(tuple ->> 0)") + " GROUP BY value")
                .build();
    }

    static Workload counterAsLock(int events) {
        return Workload.of("lock " + number(events), events, COUNTER_AS_LOCK)
                .locking()
                .from(new Input("events", events, "i"))
                .leaving(Expected.only("state", "[\"total\"," + events * (events + 1L) / 2 + "]"))
                .build();
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }
}
