package io.klaimflow.benchmark;

import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each trial databases and a folder of its own. It keeps the last workload's, filled, to copy them for the next trial. */
final class Lab {
    private static final long EXIT_NOTICE_MILLIS = 500;

    private record Fixture(Kind kind, String workload, Rig rig) {}

    private final Tools tools;
    private final Path folder;
    private @Nullable Postgres postgres;
    private @Nullable Fixture fixture;

    private boolean allowsTwoPhaseCommits;
    private volatile boolean exiting;

    private Lab(Tools tools) throws IOException {
        this.tools = tools;
        folder = Files.createTempDirectory("klaim-benchmark");
    }

    /** A lab that leaves no process or file behind, also after Ctrl-C or SIGTERM. PostgreSQL sees to its own. */
    static Lab untilExit(Tools tools) throws IOException {
        Lab lab = new Lab(tools);
        Runtime.getRuntime().addShutdownHook(new Thread(lab::clear));
        return lab;
    }

    /** A trial that was cut short has not failed, and can be resumed. Ctrl-C may reach its process before this one. */
    void parkIfExiting() throws InterruptedException {
        do {
            Thread.sleep(EXIT_NOTICE_MILLIS);
        } while (exiting);
    }

    /** With no tables. */
    Rig empty(Kind kind, Entrant entrant) throws IOException, SQLException {
        Database store = create(kind);
        return rig(tools.of(entrant), store, store);
    }

    /** With the workload's input in place. The product makes the tables, so all contenders meet the same constraints and indexes. */
    Rig filled(Kind kind, Workload workload) throws IOException, SQLException, InterruptedException {
        return filled(kind, workload, Entrant.DIRECT);
    }

    Rig filled(Kind kind, Workload workload, Entrant entrant) throws IOException, SQLException, InterruptedException {
        Tools own = tools.of(entrant);
        if (kind == Kind.POSTGRES) {
            allowTwoPhaseCommits(entrant == Entrant.FLINK);
        }
        if (fixture == null
                || fixture.kind() != kind
                || !fixture.workload().equals(workload.name())
                || !fixture.rig().tools().equals(own)) {
            dropFixture();
            fixture = new Fixture(kind, workload.name(), fill(own, kind, workload));
        }
        Rig original = fixture.rig();
        Database store = original.store().copy();
        Rig copy = rig(own, store, original.crosses() ? original.target().copy() : store);
        store.checkpoint();
        return copy;
    }

    private Rig fill(Tools own, Kind kind, Workload workload) throws IOException, SQLException, InterruptedException {
        Database store = create(kind);
        Rig rig = rig(own, store, workload.crosses() ? create(kind) : store);
        try {
            store.execute(workload.tables().apply(store).toArray(String[]::new));
            if (workload.crosses()) {
                rig.target().execute(workload.tables().apply(store).toArray(String[]::new));
            }
            if (workload.captures()) {
                rig.capture(workload.program(), "--install");
            }
            rig.drain(workload.program());
            if (workload.captures()) {
                rig.capture(workload.program(), "--existing");
            }
            store.execute(workload.rows().apply(store).toArray(String[]::new));
            for (Input input : workload.inputs()) {
                store.fill(input);
            }
            return rig;
        } catch (TrialFailure | IOException | SQLException e) {
            rig.close();
            throw e;
        }
    }

    private Rig rig(Tools own, Database store, Database target) throws IOException {
        return new Rig(own, Files.createTempDirectory(folder, "trial"), store, target, UnaryOperator.identity());
    }

    private Database create(Kind kind) throws IOException, SQLException {
        if (kind == Kind.SQLITE) {
            return SqliteDatabase.in(folder);
        }
        return new PostgresDatabase(server(), server().newDatabase());
    }

    private Postgres server() {
        postgres = postgres == null ? Postgres.start(true) : postgres;
        return postgres;
    }

    /** Flink's XA sink needs them. A server allows none by default, and on one that does, no insert wakes an idle run. */
    private void allowTwoPhaseCommits(boolean wanted) throws IOException, SQLException {
        if (wanted != allowsTwoPhaseCommits) {
            dropFixture();
            server().set("max_prepared_transactions", wanted ? "32" : "0");
            server().restart();
            allowsTwoPhaseCommits = wanted;
        }
    }

    private void dropFixture() throws IOException, SQLException {
        Fixture last = fixture;
        fixture = null;
        if (last != null) {
            last.rig().close();
        }
    }

    private void clear() {
        exiting = true;
        ProcessHandle.current()
                .children()
                .filter(child -> child.info().command().orElse("").endsWith("/java"))
                .forEach(child -> {
                    child.destroyForcibly();
                    child.onExit().join();
                });
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException | UncheckedIOException e) {
            System.err.println("cannot remove " + folder + ": " + e);
        }
    }
}
