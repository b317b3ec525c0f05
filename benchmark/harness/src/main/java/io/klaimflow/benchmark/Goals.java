package io.klaimflow.benchmark;

import static io.klaimflow.benchmark.Bound.atLeast;
import static io.klaimflow.benchmark.Bound.atMost;
import static io.klaimflow.benchmark.Bound.under;
import static io.klaimflow.benchmark.Workloads.number;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What each scenario measures on one kind of database, and what it should come to.
 *
 * @param size the tuples of a workload; the other sizes keep their proportion to it
 * @param lanes the lane counts to try, or none for the usual one
 */
record Goals(Kind kind, int size, List<Integer> lanes) {
    private static final int FEWEST = 200;

    List<Goal> of(Scenario scenario) {
        Figure move = direct(Workloads.move(size));
        EverydayGoals everyday = new EverydayGoals(kind, size);
        return switch (scenario) {
            case TABLES -> everyday.tables();
            case COPY -> everyday.copy();
            case CALLS -> everyday.calls();
            case LONE -> everyday.lone();
            case LANES -> everyday.lanes();
            case DISTANT -> everyday.distant();
            case HISTORY -> everyday.history();
            case FIND -> everyday.find();
            case STARTUP ->
                List.of(alone(
                        "start-up, with three tuples", Figure.of(Quantity.WHOLE, new StartUp(kind)), " s", under(1.5)));
            case MOVE -> move(move);
            case CROSS ->
                againstFlink(
                        "cross",
                        Workloads.cross(size),
                        null,
                        ratio(
                                "cross, against the floor of move",
                                direct(Workloads.cross(size)),
                                floor(Workloads.move(size)),
                                atLeast(0.55)));
            case EMIT ->
                againstFlink(
                        "emit", Workloads.emit(size), atLeast(1.2), againstFloor("emit", Workloads.emit(size), null));
            case ENRICH -> List.of(againstFloor("enrich", Workloads.enrich(size), atLeast(0.5)));
            case JOIN ->
                List.of(
                        againstFloor("join", Workloads.join(size), atLeast(kind == Kind.POSTGRES ? 0.35 : 0.3)),
                        growth("join", Workloads::join, size, size / 10, atMost(12)));
            case COUNT ->
                List.of(
                        ratio("count, in words, against move", direct(words()), move, atLeast(0.5)),
                        ratio("count, against count in atomic", direct(words()), direct(atomicWords()), atLeast(1)),
                        againstFloor("count", words(), null),
                        againstSmallMove("count of one-word lines", Workloads.wordCount(size / 5, 1)));
            case LOCK -> List.of(againstSmallMove("lock", Workloads.counterAsLock(size / 5)));
            case STORM ->
                List.of(
                        storm("move", Workloads.move(size)),
                        storm("cross", Workloads.cross(size)),
                        storm("emit", Workloads.emit(size)),
                        storm("enrich", Workloads.enrich(size)),
                        storm("join", Workloads.join(size)),
                        storm("count", words()),
                        ratio(
                                "Storm on latency: the direct engine's p99, against its own",
                                p99(kind, Entrant.DIRECT),
                                p99(kind, Entrant.STORM),
                                atLeast(0.8)));
            case LATENCY ->
                List.of(
                        ratio(
                                "latency: Flink's p99, against the product's",
                                p99(Kind.POSTGRES, Entrant.FLINK),
                                p99(kind, Entrant.DIRECT),
                                atLeast(kind == Kind.POSTGRES ? 40 : 20)),
                        ratio(
                                "latency: p99, against the floor's",
                                p99(kind, Entrant.DIRECT),
                                p99(kind, Entrant.FLOOR),
                                null));
            case SERVICE ->
                List.of(
                        service(new ServiceCalls(kind, 0, part(100))),
                        service(new ServiceCalls(kind, part(50), part(100))));
            case AHEAD ->
                List.of(ratio(
                        "move behind " + number(size) + " tuples that do not match, against move",
                        direct(Workloads.moveBehindOthers(size)),
                        move,
                        atLeast(0.7)));
            case SNAPSHOT ->
                List.of(ratio(
                        "move under an old snapshot, against move",
                        best(Workloads.move(size), count -> new OldSnapshot(Product.direct(count))),
                        move,
                        atLeast(0.7)));
            case IDLE ->
                List.of(
                        alone("an idle run", idle(Entrant.DIRECT), "% of a core", under(1)),
                        ratio(
                                "an idle run, against the release",
                                idle(Entrant.DIRECT),
                                idle(Entrant.RELEASE),
                                atMost(1)));
            case WAIT -> waiting(new Waking(kind, size), new Waking(kind, size / 100));
            case HELD ->
                List.of(ratio(
                        "move by key while " + number(size) + " are held, against none",
                        Figure.of(Quantity.RATE, new Holding(kind, size, size)),
                        Figure.of(Quantity.RATE, new Holding(kind, 0, size)),
                        atLeast(0.8)));
            case EACH -> List.of(growth("each over rows", Workflows::eachRow, size, size / 10, atMost(12)));
            case WHERE ->
                List.of(ratio(
                        "where: picking " + Workflows.PICKED + " of " + number(size) + " rows by index, against a scan",
                        direct(Workflows.pick(size, size / 1000, true)),
                        direct(Workflows.pick(size, 5, false)),
                        atLeast(20)));
            case CHILDREN ->
                List.of(growth("children that wait", Workflows::children, size / 10, size / 100, atMost(12)));
            case SELECT ->
                List.of(ratio(
                        "select of two: the time, against one wait",
                        as(Quantity.STARTED, direct(Workflows.select(size))),
                        as(Quantity.STARTED, direct(Workloads.join(size))),
                        atMost(2)));
            case RELEASE ->
                List.of(
                        againstRelease("move", Workloads.move(size)),
                        againstRelease("enrich", Workloads.enrich(size)),
                        againstRelease("count in atomic", atomicWords()));
            case LARGE -> List.of(growth("move", Workloads::move, 10 * size, size, atMost(11)));
        };
    }

    private List<Goal> move(Figure move) {
        Figure floor = floor(Workloads.move(size));
        List<Goal> goals = new ArrayList<>(List.of(
                ratio("move, against its floor", move, floor, atLeast(kind == Kind.POSTGRES ? 0.8 : 0.7)),
                ratio(
                        "move with the process's start and end, against its floor",
                        as(Quantity.WHOLE, floor),
                        as(Quantity.WHOLE, move),
                        atLeast(0.5)),
                ratio(
                        "move, against the hand-written worker",
                        move,
                        rate(Workloads.move(part(10)), new HandWorker(kind)),
                        atLeast(3.5)),
                ratio(
                        "move, against the 2013 design",
                        move,
                        rate(Workloads.move(part(500)), Product.design2013()),
                        atLeast(150))));
        if (kind == Kind.POSTGRES) {
            goals.add(ratio("move, against DBOS", move, rate(Workloads.move(part(250)), new Dbos()), atLeast(300)));
        }
        return goals;
    }

    /** Flink has no XA sink for SQLite. */
    private List<Goal> againstFlink(String job, Workload workload, @Nullable Bound bound, Goal everywhere) {
        return kind == Kind.POSTGRES
                ? List.of(
                        everywhere,
                        ratio(job + ", against Flink", direct(workload), rate(workload, new Flink(job)), bound))
                : List.of(everywhere);
    }

    private Goal againstFloor(String name, Workload workload, @Nullable Bound bound) {
        return ratio(name + ", against its floor", direct(workload), floor(workload), bound);
    }

    private Goal againstRelease(String name, Workload workload) {
        return ratio(
                name + ", against the earlier release",
                direct(workload),
                best(workload, Product::release),
                atLeast(0.9));
    }

    private Goal againstSmallMove(String name, Workload workload) {
        return ratio(
                name + ", against move, on " + number(workload.items()) + " tuples",
                direct(workload),
                direct(Workloads.move(workload.items())),
                atLeast(0.2));
    }

    private Goal growth(String name, IntFunction<Workload> workload, int many, int few, Bound bound) {
        return ratio(
                name + ": the time for " + number(many) + ", against " + number(few),
                as(Quantity.STARTED, direct(workload.apply(many))),
                as(Quantity.STARTED, direct(workload.apply(few))),
                bound);
    }

    private Goal storm(String name, Workload workload) {
        return ratio(
                "Storm on " + name + ", against the direct engine",
                best(workload, Product::storm),
                direct(workload),
                atLeast(0.8));
    }

    private Goal service(ServiceCalls calls) {
        return new Goal(
                kind,
                calls.name() + ", against the " + number((long) ServiceCalls.MOST) + " a second that can be",
                Figure.of(Quantity.RATE, calls),
                ServiceCalls.MOST,
                null,
                "×",
                atLeast(0.8));
    }

    private List<Goal> waiting(Waking many, Waking few) {
        return List.of(
                alone(
                        "an idle run while " + number(many.waiting()) + " wait",
                        Figure.of(Quantity.IDLE, many),
                        "% of a core",
                        under(3)),
                ratio(
                        "waking: the time while " + number(many.waiting()) + " wait, against " + number(few.waiting()),
                        Figure.of(Quantity.STARTED, many),
                        Figure.of(Quantity.STARTED, few),
                        atMost(2)));
    }

    private Goal ratio(String name, Figure figure, Figure baseline, @Nullable Bound bound) {
        return new Goal(kind, name, figure, 1, baseline, "×", bound);
    }

    private Goal alone(String name, Figure figure, String unit, Bound bound) {
        return new Goal(kind, name, figure, 1, null, unit, bound);
    }

    private Figure direct(Workload workload) {
        return best(workload, Product::direct);
    }

    /** A second lane is of use only where there can be two writers, and they need not lock each other out. */
    private Figure best(Workload workload, IntFunction<Contender> withLanes) {
        List<Integer> counts = lanes.isEmpty() ? List.of(kind == Kind.POSTGRES && !workload.locks() ? 2 : 1) : lanes;
        return new Figure(
                Quantity.RATE,
                counts.stream()
                        .<Trial>map(count -> new Throughput(kind, workload, withLanes.apply(count)))
                        .toList());
    }

    private Figure floor(Workload workload) {
        return rate(workload, new Floor());
    }

    private Figure rate(Workload workload, Contender contender) {
        return Figure.of(Quantity.RATE, new Throughput(kind, workload, contender));
    }

    private Figure idle(Entrant entrant) {
        return Figure.of(Quantity.IDLE, new Idle(kind, entrant));
    }

    private static Figure p99(Kind database, Entrant entrant) {
        return Figure.of(Quantity.P99, new Latency(database, entrant));
    }

    private static Figure as(Quantity quantity, Figure figure) {
        return new Figure(quantity, figure.trials());
    }

    private Workload words() {
        return Workloads.wordCount(size / 5, 5);
    }

    private Workload atomicWords() {
        return Workloads.atomicWordCount(size / 5, 5);
    }

    private int part(int divisor) {
        return Math.max(FEWEST, size / divisor);
    }
}
