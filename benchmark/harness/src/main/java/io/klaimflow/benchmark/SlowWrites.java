package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Keyed work on a PostgreSQL table whose trigger takes 50 ms for each row. It is timed from the first write to the last.
 *
 * @param waits whether orders wait for their payments; if not, it counts events
 */
record SlowWrites(boolean waits, Contender product) implements Trial {
    private static final int WRITES = 240;
    private static final int KEYS = WRITES / 2;
    static final String IS_DONE = "SELECT 1 FROM writes HAVING count(*) >= " + WRITES;
    private static final String COUNTER = """
            newloc(events : sql).
            newloc(totals : table(key id, total)).
            in(!id, !n)@events by(id). if readp(id, !total)@totals then out(id, total + n)@totals else out(id, n)@totals
            """;
    private static final String PAYMENTS = """
            newloc(orders : sql).
            newloc(payments : sql).
            newloc(totals : table(key id, total)).
            in(!id, !item)@orders by(id). in(id, !amount)@payments. out(id, amount)@totals
            """;
    private static final List<String> TABLES = List.of(
            "CREATE TABLE totals (id integer PRIMARY KEY, total integer)",
            "CREATE TABLE writes (began timestamptz, ended timestamptz)",
            """
            CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS '
              DECLARE began timestamptz := clock_timestamp();
              BEGIN PERFORM pg_sleep(0.05); INSERT INTO writes VALUES (began, clock_timestamp()); RETURN NULL; END'""",
            "CREATE TRIGGER slow AFTER INSERT OR UPDATE ON totals FOR EACH ROW EXECUTE FUNCTION slow()");

    private Workload workload() {
        return waits
                ? Workload.of("slow payments by key", WRITES, PAYMENTS)
                        .withTable(database -> TABLES)
                        .from(Workloads.orders(WRITES))
                        .thenFrom(Workloads.payments(WRITES, WRITES + 1 + " - i"))
                        .leaving(Expected.of("totals", WRITES, i -> "[" + i + "," + 2 * i + "]")
                                .inTable("id, total"))
                        .build()
                : Workload.of("slow counter by key", WRITES, COUNTER)
                        .withTable(database -> TABLES)
                        .from(new Input("events", WRITES, "i % " + KEYS + " + 1, 1"))
                        .leaving(Expected.of("totals", KEYS, i -> "[" + i + ",2]")
                                .inTable("id, total"))
                        .build();
    }

    @Override
    public String name() {
        return workload().name() + ", " + product.name();
    }

    @Override
    public Kind kind() {
        return Kind.POSTGRES;
    }

    @Override
    public Entrant entrant() {
        return product.entrant();
    }

    @Override
    public String fixture() {
        return workload().name();
    }

    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        try (Rig rig = lab.filled(kind(), workload())) {
            double whole = Objects.requireNonNull(
                    new Throughput(kind(), workload(), product).on(rig).get(Quantity.WHOLE));
            String span = rig.store()
                    .column("SELECT extract(epoch FROM max(ended) - min(began)) FROM writes")
                    .get(0);
            return new Timing(whole, Double.parseDouble(span)).figures(WRITES);
        }
    }
}
