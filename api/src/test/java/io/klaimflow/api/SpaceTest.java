package io.klaimflow.api;

import static io.klaimflow.api.Formal.ANY;
import static io.klaimflow.api.Formal.INT;
import static io.klaimflow.api.Waiter.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.testkit.Postgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Database.Kind.class)
@Timeout(300)
class SpaceTest {
    private static final Template ONE = Template.of(ANY);

    @Parameter
    Database.Kind kind;

    @TempDir
    Path folder;

    private Database database;
    private Klaimflow klaim;
    private Space space;

    @BeforeEach
    void open() {
        database = kind.create(folder);
        klaim = Klaimflow.open(database.url());
        space = klaim.space("main");
    }

    @AfterEach
    void close() {
        klaim.close();
    }

    private static List<Tuple> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Tuple::of).toList();
    }

    @Test
    void readLeavesTheOldestMatchAndInTakesIt() throws Exception {
        space.outAll(List.of(Tuple.of("a", "x"), Tuple.of("a", 1), Tuple.of("b", 2), Tuple.of("a", 3)));
        Template template = Template.of("a", INT);

        assertThat(space.read(template, LONG)).contains(Tuple.of("a", 1));
        assertThat(space.in(template, LONG)).contains(Tuple.of("a", 1));
        assertThat(space.readp(template)).contains(Tuple.of("a", 3));
        assertThat(space.inp(template)).contains(Tuple.of("a", 3));
        assertThat(space.inp(template)).isEmpty();
        assertThat(space.in(template, Duration.ofMillis(20))).isEmpty();
        assertThat(space.readAll(Template.of(ANY, ANY), 9)).containsExactly(Tuple.of("a", "x"), Tuple.of("b", 2));
    }

    @Test
    void aValueMatchesOnlyItselfWithAndWithoutAnIndex() throws SQLException {
        List<Tuple> tuples = Stream.of(
                        "_", "!x", "%", "' OR ''='", "\", _", "ANY", "\\", "æ😀", 1, "1", Map.of("k", List.of(0.1)))
                .map(value -> Tuple.of(value, 0))
                .toList();
        Runnable check = () -> tuples.forEach(tuple ->
                assertThat(space.readAll(Template.of(tuple.get(0), ANY), 9)).containsExactly(tuple, tuple));
        space.outAll(tuples);
        try (Connection connection = database.source().getConnection()) {
            space.outAll(connection, tuples);
        }

        check.run();
        space.index(Template.of("any value", ANY));
        check.run();
        assertThat(
                        database.value(
                                kind == Database.Kind.SQLITE
                                        ? "SELECT count(*) FROM sqlite_master WHERE type = 'index' AND name LIKE 'klaim_index%'"
                                        : "SELECT count(*) FROM pg_indexes WHERE indexname LIKE 'klaim_index%' AND schemaname = current_schema()"))
                .isEqualTo("1");
    }

    @Test
    void aTupleTakenInTheCallersTransactionIsGoneOnlyIfThatCommits() throws SQLException {
        space.outAll(List.of(Tuple.of("a", "x"), Tuple.of("b", 1), Tuple.of("a", 2), Tuple.of("a", 3)));
        Template template = Template.of("a", INT);
        try (Connection connection = database.begin()) {
            assertThat(space.inp(connection, template)).contains(Tuple.of("a", 2));
            connection.rollback();
            space.index(template);

            assertThat(space.inp(connection, template)).contains(Tuple.of("a", 2));
            assertThat(space.inp(connection, template)).contains(Tuple.of("a", 3));
            assertThat(space.inp(connection, template)).isEmpty();
            connection.commit();
        }

        assertThat(space.readAll(Template.of(ANY, ANY), 9)).containsExactly(Tuple.of("a", "x"), Tuple.of("b", 1));
    }

    @Test
    void takersInTheirOwnTransactionsGetEachTupleOnce() throws Exception {
        Space fresh = klaim.space("~a");
        fresh.outAll(numbers(60));
        Callable<List<Tuple>> taker = () -> {
            List<Tuple> own = new ArrayList<>();
            try (Connection connection = database.begin()) {
                for (Optional<Tuple> next = fresh.inp(connection, ONE);
                        next.isPresent();
                        next = fresh.inp(connection, ONE)) {
                    connection.commit();
                    own.add(next.get());
                }
            }
            return own;
        };
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Tuple> taken = new ArrayList<>();
        for (var result : threads.invokeAll(List.of(taker, taker, taker))) {
            taken.addAll(result.get());
        }
        threads.shutdown();

        assertThat(taken).containsExactlyInAnyOrderElementsOf(numbers(60));
    }

    @Test
    void readAllGoesOverPagesUpToItsLimit() {
        space.outAll(numbers(2500));

        assertThat(space.readAll(ONE, 2100)).isEqualTo(numbers(2100));
        assertThat(space.readAll(ONE, 0)).isEmpty();
    }

    @Test
    void freshSpacesAreKeptApart() throws SQLException {
        klaim.space("~a").out(Tuple.of(1));
        try (Connection connection = database.source().getConnection()) {
            klaim.space("~b").out(connection, Tuple.of(2));
        }

        assertThat(klaim.space("~b").inp(ONE)).contains(Tuple.of(2));
        assertThat(klaim.space("~a").readAll(ONE, 9)).containsExactly(Tuple.of(1));
    }

    @Test
    void takersInTwoClientsGetEachTupleOnce() throws Exception {
        space.outAll(numbers(40));
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Klaimflow other = Klaimflow.open(database.source())) {
            List<Callable<List<Tuple>>> takers = Stream.of(space, space, space, other.space("main"))
                    .<Callable<List<Tuple>>>map(shared -> () -> Stream.generate(() -> shared.inp(ONE))
                            .takeWhile(Optional::isPresent)
                            .map(Optional::get)
                            .toList())
                    .toList();
            List<Tuple> taken = new ArrayList<>();
            for (var result : threads.invokeAll(takers)) {
                taken.addAll(result.get());
            }

            assertThat(taken).containsExactlyInAnyOrderElementsOf(numbers(40));
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void aWaitEndsWithAMatchAnInterruptOrTheClose() throws Exception {
        Waiter<Optional<Tuple>> served = Waiter.in(() -> space.in(Template.of(1), ChronoUnit.FOREVER.getDuration()));
        Waiter<Optional<Tuple>> interrupted = Waiter.in(() -> space.in(Template.of(2), LONG));
        Waiter<Optional<Tuple>> dismissed = Waiter.in(() -> space.read(Template.of(3), LONG));

        database.execute("INSERT INTO space_main (tuple) VALUES ('[1.0]')");
        assertThat(served.result().get()).contains(Tuple.of(1));
        interrupted.thread().interrupt();
        assertThatThrownBy(interrupted.result()::get).hasCauseInstanceOf(InterruptedException.class);
        klaim.close();
        assertThatThrownBy(dismissed.result()::get).hasCauseInstanceOf(IllegalStateException.class);
        assertThatIllegalStateException().isThrownBy(() -> space.out(Tuple.of(4)));
    }

    @Test
    void aTupleInTheCallersTransactionSharesItsFate() throws SQLException {
        database.execute("CREATE TABLE own (n integer)");
        try (Connection connection = database.begin()) {
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            Database.execute(connection, "INSERT INTO own VALUES (1)");
            klaim.space("main").out(connection, Tuple.of("undone"));
            connection.rollback();
            Database.execute(connection, "INSERT INTO own VALUES (2)");
            space.outAll(connection, numbers(50));

            assertThat(space.readp(ONE)).isEmpty();
            assertThat(database.value("SELECT count(*) FROM own")).isEqualTo("0");
            assertThat(connection.getAutoCommit()).isFalse();
            assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
            connection.commit();
        }

        assertThat(space.readAll(ONE, 99)).isEqualTo(numbers(50));
        assertThat(database.value("SELECT sum(n) FROM own")).isEqualTo("2");
    }

    @Test
    void theCallersCommitWakesAProgramsInstance() throws Exception {
        Program program = Program.compile(
                "p", "newloc(go : sql). newloc(main : sql). newloc(done : sql). in(!n)@go. in(n)@main. out(n)@done");
        try (Run run = klaim.start(program);
                Connection connection = database.begin()) {
            klaim.space("go").out(Tuple.of(7));
            assertThat(run.drain()).isTrue();
            assertThat(database.value("SELECT count(*) FROM klaim_waiter")).isEqualTo("1");

            space.out(connection, Tuple.of(7));
            connection.commit();

            assertThat(klaim.space("done").in(ONE, LONG)).contains(Tuple.of(7));
        }
    }

    @Test
    void aConnectionWithAnotherSchemaReachesTheSpaceAndOneToAnotherDatabaseIsRefused() throws SQLException {
        Database other = kind.create(folder);
        try (Klaimflow second = Klaimflow.open(other.url());
                Connection connection = other.source().getConnection()) {
            Space namesake = second.space("main");
            if (kind == Database.Kind.POSTGRES) {
                space.out(connection, Tuple.of(1));
                assertThat(space.inp(ONE)).contains(Tuple.of(1));
            } else {
                assertThatThrownBy(() -> space.out(connection, Tuple.of(1)))
                        .isInstanceOf(SQLException.class)
                        .hasMessageContaining("another store than " + database.url());
            }
            assertThat(namesake.readp(ONE)).isEmpty();
        }
        for (Connection stranger : List.of(
                Database.Kind.SQLITE.create(folder).source().getConnection(),
                Postgres.shared().connect("postgres://localhost/postgres"))) {
            try (stranger) {
                assertThatThrownBy(() -> space.out(stranger, Tuple.of(1)))
                        .isInstanceOf(SQLException.class)
                        .hasMessageContaining("is the connection to " + database.url());
            }
        }
    }

    @Test
    void aWrongNameOrALostTableIsTheApisOwnException() {
        for (String name : List.of("", "a;b", "1a", "a".repeat(49), "~\0")) {
            assertThatThrownBy(() -> klaim.space(name)).isInstanceOf(RefusalException.class);
        }
        assertThatThrownBy(() -> klaim.space("postgres://app:hunter2@127.0.0.1/shop"))
                .hasMessageNotContaining("hunter2");
        database.execute("DROP TABLE space_main");
        assertThatThrownBy(() -> space.out(Tuple.of(1)))
                .isExactlyInstanceOf(KlaimException.class)
                .hasMessageContaining("space_main");
    }
}
