package io.klaimflow.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.cli.Main;
import io.klaimflow.cli.output.CliEnvironment;
import io.klaimflow.runtime.event.Segment;
import io.klaimflow.runtime.event.Stop;
import io.klaimflow.testkit.Postgres;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * A user's working directory, and the klaim command in it. A test gets one by naming it as a parameter, with
 * {@link SystemTest} on its class. Every command is given the workspace's {@link #store} and {@link #site}s.
 *
 * <p>Commands are written as on a command line, and split at spaces. Further arguments are passed as they are.
 */
public final class Workspace implements AutoCloseable {
    private final Path folder;
    private final Runnable beforeStorm;
    private final List<String> siteFlags = new ArrayList<>();
    private final Map<String, String> variables = new HashMap<>();
    private final List<Child> children = new ArrayList<>();
    private final List<String> postgresUrls = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Database> databases = new ArrayList<>();
    private int sqliteFiles;

    /** @param beforeStorm called before each run on Storm in this JVM */
    Workspace(Runnable beforeStorm) {
        this.beforeStorm = beforeStorm;
        try {
            folder = Files.createTempDirectory("klaim-test");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Path folder() {
        return folder;
    }

    /** The default store until {@link #store} makes another. */
    public Database defaultFile() {
        return new SqliteDatabase(folder.resolve("klaim.db"));
    }

    /** Sets an environment variable for the commands that run in this JVM. */
    public void export(String name, String value) {
        variables.put(name, value);
    }

    /** Makes a new database the default store. Until then that is {@code klaim.db}. */
    public Database store(Database.Kind kind) {
        return store(newDatabase(kind));
    }

    public Database store(Database database) {
        siteFlags.addAll(List.of("--store", database.url()));
        databases.add(database);
        return database;
    }

    /** Puts the locality into a new database. */
    public Database site(String locality, Database.Kind kind) {
        return site(locality, newDatabase(kind));
    }

    public Database site(String locality, Database database) {
        siteFlags.addAll(List.of("--site", locality + "=" + database.url()));
        databases.add(database);
        return database;
    }

    /** Later commands are not told of the site. */
    public void forgetSite(Database database) {
        int value = IntStream.range(0, siteFlags.size())
                .filter(i -> siteFlags.get(i).endsWith("=" + database.url()))
                .findFirst()
                .orElseThrow();
        siteFlags.subList(value - 1, value + 1).clear();
    }

    private Database newDatabase(Database.Kind kind) {
        return switch (kind) {
            case SQLITE -> new SqliteDatabase(folder.resolve("store" + ++sqliteFiles + ".db"));
            case POSTGRES -> {
                Database database = Database.on(Postgres.shared());
                postgresUrls.add(database.url());
                yield database;
            }
        };
    }

    /** Writes a file, and gives its name. */
    public String write(String name, String text) {
        try {
            Files.writeString(folder.resolve(name), text);
            return name;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command in this JVM, which is quick. It must end by itself, and not by {@code --crash-at}. */
    public Result klaim(String command, String... more) {
        if (command.contains("--engine storm")) {
            beforeStorm.run();
        }
        return call("", arguments(command, more));
    }

    /** Like {@link #klaim}, without the workspace's store and sites. */
    public Result klaimAlone(String command, String... more) {
        return call("", words(command, more));
    }

    /** Like {@link #klaim}, on another thread, which is interrupted when the test ends. */
    public CompletableFuture<Result> background(String command, String... more) {
        return CompletableFuture.supplyAsync(() -> klaim(command, more), threads);
    }

    /** Starts a command in a JVM of its own, which is killed, at the latest, when the test ends. */
    public Child spawn(String command, String... more) {
        return spawn(List.of(), arguments(command, more));
    }

    /** Like {@link #spawn}, but the system refuses the process any write past that many bytes of a file. */
    public Child spawnWithFileLimit(int bytes, String command) {
        return spawn(List.of("sh", "-c", "ulimit -f " + bytes / 512 + " && exec \"$@\"", "sh"), arguments(command));
    }

    private Child spawn(List<String> wrapper, List<String> arguments) {
        Child child = Child.start(folder, "child" + children.size(), wrapper, arguments);
        children.add(child);
        return child;
    }

    /** Adds tuples, each given as JSON. */
    public void put(String space, String... tuples) {
        put(space, Stream.of(tuples));
    }

    public void put(String space, Stream<String> tuples) {
        call(tuples.collect(Collectors.joining("\n")), arguments("put " + space))
                .succeeds();
    }

    /** The space's tuples as compact JSON, oldest first. */
    public List<String> get(String space) {
        return klaim("get " + space + " --format jsonl").succeeds().lines();
    }

    /** For when all instances have ended. */
    public void assertNoWorkIsStored() {
        List<Database> used = stores();
        String leftovers = Stream.of(
                        "waiter", "wait", "join", "snapshot", "key", "held", "call", "ready", "continuation", "value")
                .map(table -> "SELECT '" + table + "' FROM klaim_" + table)
                .collect(Collectors.joining(" UNION ALL "));
        assertThat(used)
                .allSatisfy(database -> assertThat(database.column(leftovers)).isEmpty());
    }

    private List<Database> stores() {
        List<Database> used = new ArrayList<>(databases);
        if (!siteFlags.contains("--store")) {
            used.add(defaultFile());
        }
        return used.stream().distinct().toList();
    }

    /** For after a drain: the histories have as many instances in each state as the stores have rows. */
    public void assertHistoriesAgreeWithTheStores() {
        Map<Stop.State, String> tables = Map.of(
                Stop.State.WAITING,
                "waiter",
                Stop.State.CALLING,
                "call",
                Stop.State.DEAD,
                "dead",
                Stop.State.HELD,
                "held",
                Stop.State.JOINING,
                "join",
                Stop.State.READY,
                "ready");
        Map<Stop.State, Long> stored = new EnumMap<>(Stop.State.class);
        Map<Stop.State, Long> told = new EnumMap<>(Stop.State.class);
        try {
            for (Database database : stores()) {
                for (Stop.State state : Stop.State.values()) {
                    stored.merge(
                            state, database.number("SELECT count(history) FROM klaim_" + tables.get(state)), Long::sum);
                    told.putIfAbsent(state, 0L);
                }
                database.column("SELECT segments FROM klaim_history")
                        .forEach(lines -> Segment.sum(Segment.parse(lines, 0, "", 0))
                                .forEach(change -> told.merge(change.stop().state(), (long) change.by(), Long::sum)));
            }
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
        assertThat(told).as("where the histories have their instances").isEqualTo(stored);
    }

    public JsonNode status() {
        return klaim("status --json").succeeds().json();
    }

    private List<String> arguments(String command, String... more) {
        return Stream.concat(words(command, more).stream(), siteFlags.stream()).toList();
    }

    private static List<String> words(String command, String... more) {
        return Stream.concat(Stream.of(command.strip().split(" +")), Stream.of(more))
                .toList();
    }

    private Result call(String input, List<String> arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        CliEnvironment environment = new CliEnvironment(
                new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
                new PrintStream(out, true, StandardCharsets.UTF_8),
                new PrintStream(err, true, StandardCharsets.UTF_8),
                Map.copyOf(variables),
                folder,
                false,
                false);
        int status = Main.run(arguments.toArray(String[]::new), environment);
        return new Result(status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }

    @Override
    public void close() throws IOException {
        threads.shutdownNow();
        children.forEach(Child::kill);
        // Hundreds of databases left behind would each be vacuumed and written to disk, and hold up the JVM's exit.
        postgresUrls.forEach(url -> Postgres.shared().drop(url));
        FileUtils.deleteDirectory(folder.toFile());
    }
}
