package io.klaimflow.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The goals on users' own tables, service calls and keyed lanes; see {@link Goals}. */
record EverydayGoals(Kind kind, int size) {
    private static final int CALLS_EACH = 3;

    private boolean onPostgres() {
        return kind == Kind.POSTGRES;
    }

    private int rows() {
        return size / 5 * 2;
    }

    List<Goal> tables() {
        List<Goal> goals = new ArrayList<>();
        for (boolean upserts : List.of(false, true)) {
            String name = "queue, look-up and " + (upserts ? "upsert" : "insert");
            Workload workload = UserTables.invoices(rows(), upserts);
            goals.add(againstFloor(name, workload, 1, onPostgres() ? 0.5 : 0.3));
            if (onPostgres()) {
                goals.add(againstFloor(name + " on two lanes", workload, 2, 0.8));
            }
        }
        goals.add(againstFloor("read and upsert", UserTables.balances(rows(), false), 1, onPostgres() ? 0.35 : 0.2));
        goals.add(againstFloor(
                "read and upsert in atomic", UserTables.balances(rows(), true), 1, onPostgres() ? 0.35 : 0.2));
        return goals;
    }

    List<Goal> copy() {
        return List.of(againstFloor("a copy through changes", UserTables.copy(rows()), 1, onPostgres() ? 0.3 : 0.2));
    }

    List<Goal> calls() {
        List<Goal> goals = new ArrayList<>(List.of(
                rates(
                        "workflows of three calls, against the release",
                        workflows(Entrant.DIRECT, false),
                        workflows(Entrant.RELEASE, false),
                        3),
                rates(
                        "calls in a row, against the release",
                        inARow(Entrant.DIRECT, false),
                        inARow(Entrant.RELEASE, false),
                        onPostgres() ? 3 : 2.5)));
        if (onPostgres()) {
            goals.add(rates(
                    "workflows of three calls, against DBOS",
                    workflows(Entrant.DIRECT, false),
                    workflows(Entrant.DBOS, false),
                    5));
        }
        return goals;
    }

    List<Goal> lone() {
        Trial own = new LoneTuples(kind, Entrant.DIRECT);
        Trial release = new LoneTuples(kind, Entrant.RELEASE);
        return List.of(
                new Goal(
                        kind,
                        "a lone tuple's delay, against the release",
                        Figure.of(Quantity.P50, own),
                        1,
                        Figure.of(Quantity.P50, release),
                        "×",
                        Bound.atMost(onPostgres() ? 0.1 : 0.2)),
                rates("a writer beside an idle run, against the release", own, release, 0.9));
    }

    List<Goal> lanes() {
        return onPostgres()
                ? List.of(
                        fourLanes("a slow counter by key", false, Product::direct, 3),
                        fourLanes(
                                "a slow counter by key, on two Storm workers",
                                false,
                                lanes -> new Submitted(lanes, SlowWrites.IS_DONE),
                                2.5),
                        fourLanes("slow payments by key", true, Product::direct, 2.5))
                : List.of();
    }

    List<Goal> distant() {
        return onPostgres()
                ? List.of(
                        distant("queue, look-up and insert", UserTables.invoices(rows(), false)),
                        distant("queue, look-up and upsert", UserTables.invoices(rows(), true)),
                        distant("read and upsert", UserTables.balances(rows(), false)),
                        distant("a copy through changes", UserTables.copy(rows())),
                        distant("move", Workloads.move(rows())),
                        distant("join", Workloads.join(rows())),
                        distant(
                                "workflows of three calls",
                                workflows(Entrant.DIRECT, true),
                                workflows(Entrant.DIRECT, false)),
                        distant("calls in a row", inARow(Entrant.DIRECT, true), inARow(Entrant.DIRECT, false)))
                : List.of();
    }

    List<Goal> history() {
        return List.of(
                withHistory("join", Workloads.join(size), 1, 0.75),
                withHistory("move", Workloads.move(size), onPostgres() ? 2 : 1, 0.95),
                rates(
                        "workflows of three calls, against history off",
                        workflows(Entrant.DIRECT, false),
                        new CallChains(kind, Entrant.DIRECT, size / 100, CALLS_EACH, false, false),
                        0.75));
    }

    private Goal withHistory(String name, Workload workload, int lanes, double least) {
        return rates(
                name + ", against history off",
                new Throughput(kind, workload, Product.direct(lanes)),
                new Throughput(kind, workload, new WithoutHistory(Product.direct(lanes))),
                least);
    }

    List<Goal> find() {
        Finding many = new Finding(kind, size);
        Finding few = new Finding(kind, size / 100);
        return Stream.of(Quantity.WHOLE, Quantity.P50)
                .map(quantity -> new Goal(
                        kind,
                        (quantity == Quantity.WHOLE ? "find" : "the console's search") + ": the time among "
                                + Workloads.number(many.orders()) + ", against " + Workloads.number(few.orders()),
                        Figure.of(quantity, many),
                        1,
                        Figure.of(quantity, few),
                        "×",
                        Bound.atMost(2)))
                .toList();
    }

    private Goal distant(String name, Workload workload) {
        return distant(name, new Distant(workload), new Throughput(kind, workload, Product.direct(1)));
    }

    private Goal distant(String name, Trial far, Trial near) {
        return new Goal(
                kind,
                name + " 1 ms away, against on loopback",
                Figure.of(Quantity.RATE, far),
                1,
                Figure.of(Quantity.RATE, near),
                "×",
                null);
    }

    private Trial workflows(Entrant entrant, boolean isDistant) {
        return new CallChains(kind, entrant, size / 100, CALLS_EACH, isDistant, true);
    }

    private Trial inARow(Entrant entrant, boolean isDistant) {
        return new CallChains(kind, entrant, 1, Math.max(CALLS_EACH, size / 500), isDistant, true);
    }

    private Goal fourLanes(String name, boolean waits, IntFunction<Contender> withLanes, double least) {
        return rates(
                name + ": four lanes, against one",
                new SlowWrites(waits, withLanes.apply(4)),
                new SlowWrites(waits, withLanes.apply(1)),
                least);
    }

    private Goal againstFloor(String name, Workload workload, int lanes, double least) {
        return rates(
                name + ", against its floor",
                new Throughput(kind, workload, Product.direct(lanes)),
                new Throughput(kind, workload, new Floor()),
                least);
    }

    private Goal rates(String name, Trial trial, Trial baseline, double least) {
        return new Goal(
                kind,
                name,
                Figure.of(Quantity.RATE, trial),
                1,
                Figure.of(Quantity.RATE, baseline),
                "×",
                Bound.atLeast(least));
    }
}
