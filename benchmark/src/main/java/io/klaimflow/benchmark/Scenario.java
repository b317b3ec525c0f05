package io.klaimflow.benchmark;

import java.util.List;
import java.util.stream.Stream;

/** What can be asked for by name: some trials, and the ratios between them. */
enum Scenario {
    MOVE,
    STARTUP,
    WAIT,
    JOIN,
    COUNT,
    LOCK;

    /** @param size the tuples of the largest trials; the others keep their proportion to it */
    List<Ratio> ratios(int size) {
        int fifth = size / 5;
        return switch (this) {
            case MOVE -> {
                Trial floor = new Throughput(Workload.move(size, true), new MoveFloor());
                Trial twoLanes = new Throughput(Workload.move(size, false), new Product(2));
                yield List.of(
                        new Ratio(Ratio.Kind.RATE, oneLane(Workload.move(size, true)), floor),
                        new Ratio(Ratio.Kind.RATE, twoLanes, floor));
            }
            case STARTUP -> List.of();
            case WAIT -> List.of(new Ratio(Ratio.Kind.TIME, new Waiting(size), new Waiting(size / 100)));
            case JOIN ->
                List.of(new Ratio(Ratio.Kind.TIME, oneLane(Workload.join(size)), oneLane(Workload.join(size / 10))));
            case COUNT ->
                List.of(
                        againstMove(Workload.wordCount(fifth, 1), fifth),
                        againstMove(Workload.wordCount(fifth, 5), fifth));
            case LOCK -> List.of(againstMove(Workload.counterAsLock(fifth), fifth));
        };
    }

    Stream<Trial> trials(int size) {
        return this == STARTUP
                ? Stream.of(new StartUp())
                : ratios(size).stream().flatMap(ratio -> Stream.of(ratio.baseline(), ratio.trial()));
    }

    private static Ratio againstMove(Workload workload, int tuples) {
        return new Ratio(Ratio.Kind.RATE, oneLane(workload), oneLane(Workload.move(tuples, true)));
    }

    private static Trial oneLane(Workload workload) {
        return new Throughput(workload, new Product(1));
    }
}
