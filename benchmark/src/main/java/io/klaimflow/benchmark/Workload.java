package io.klaimflow.benchmark;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * A job, whoever does it.
 *
 * @param items how many tuples or words its rate counts
 * @param inputs each arrives when the one before has been worked off
 */
record Workload(String name, int items, String program, List<Input> inputs, List<Expected> results) {
    /** A prime, so that steps of any length visit every word. */
    private static final int VOCABULARY = 10_007;

    static final String FIRST_FIELD = """
            newloc(main : sql). newloc(s1 : sql).
            in(!x, !y)@main. out(x)@s1
            """;

    static final String JOIN = """
            newloc(orders : sql). newloc(payments : sql). newloc(shipped : sql).
            in(!id, !item)@orders. in(id, !amount)@payments. out(id, item, amount)@shipped
            """;

    private static final String WORD_COUNT = """
            newloc(lines : sql). newloc(counts : sql).
            in(!line)@lines.
            each(word = split(lower(line), " ")).
            atomic { if inp(word, !n)@counts then out(word, n + 1)@counts else out(word, 1)@counts }
            """;

    private static final String COUNTER_AS_LOCK = """
            newloc(events : sql). newloc(state : sql).
              out("total", 0)@state
            | in(!n)@events. in("total", !t)@state. out("total", t + n)@state
            """;

    /** @param inOrder whether the tuples must arrive in the order they left in */
    static Workload move(int tuples, boolean inOrder) {
        return new Workload(
                "move " + number(tuples),
                tuples,
                FIRST_FIELD,
                List.of(new Input("main", tuples, "'key' || i, i")),
                List.of(Expected.empty("main"), new Expected("s1", tuples, inOrder, i -> "[\"key" + i + "\"]")));
    }

    static Workload join(int orders) {
        return new Workload(
                "join " + number(orders),
                orders,
                JOIN,
                List.of(orders(orders), payments(orders, orders + 1 + " - i")),
                List.of(
                        Expected.empty("orders"),
                        Expected.empty("payments"),
                        new Expected("shipped", orders, false, Workload::shipment)));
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

    static Workload wordCount(int lines, int wordsPerLine) {
        String line = IntStream.rangeClosed(1, wordsPerLine)
                .mapToObj(place -> "'w' || (i * " + place + " % " + VOCABULARY + ")")
                .collect(joining(" || ' ' || "));
        int[] counts = new int[VOCABULARY];
        for (long i = 1; i <= lines; i++) {
            for (int place = 1; place <= wordsPerLine; place++) {
                counts[(int) (i * place % VOCABULARY)]++;
            }
        }
        List<String> totals = IntStream.range(0, VOCABULARY)
                .filter(word -> counts[word] > 0)
                .mapToObj(word -> "[\"w" + word + "\"," + counts[word] + "]")
                .toList();
        return new Workload(
                "count " + number(lines) + " " + wordsPerLine + "-word lines",
                lines * wordsPerLine,
                WORD_COUNT,
                List.of(new Input("lines", lines, line)),
                List.of(Expected.empty("lines"), new Expected("counts", totals.size(), false, i -> totals.get(i - 1))));
    }

    static Workload counterAsLock(int events) {
        long total = events * (events + 1L) / 2;
        return new Workload(
                "lock " + number(events),
                events,
                COUNTER_AS_LOCK,
                List.of(new Input("events", events, "i")),
                List.of(Expected.empty("events"), new Expected("state", 1, true, i -> "[\"total\"," + total + "]")));
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }
}
