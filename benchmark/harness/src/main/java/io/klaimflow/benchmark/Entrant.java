package io.klaimflow.benchmark;

/** Who does a trial's work, as {@code --contender} names them. */
enum Entrant {
    DIRECT("direct"),
    STORM("Storm"),
    CLUSTER("two Storm workers"),
    RELEASE("earlier release"),
    FLOOR("floor"),
    WORKER("hand-written worker"),
    DESIGN2013("2013 design"),
    DBOS("DBOS"),
    FLINK("Flink");

    final String title;

    Entrant(String title) {
        this.title = title;
    }
}
