package io.klaimflow.system.turns;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Json;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Scale;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The product against a reference that handles one tuple after the other, on programs whose result depends on that order.
 * {@code -Dturns.seeds=N} runs more of them, and {@code -Dturns.first=SEED} says where to start.
 */
@SystemTest
class TupleByTupleTest {
    private static final List<String> PLACED = List.of("source", "a", "b", "c", "notes", "t", "q", "gate");

    static LongStream seeds() {
        long first = Long.getLong("turns.first", 0);
        return LongStream.range(first, first + Long.getLong("turns.seeds", Scale.of(20, 40)));
    }

    /** Random's first numbers are alike for neighbouring seeds. */
    private static Random random(long seed) {
        return new Random(new SplittableRandom(seed).nextLong());
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(180)
    @Slow
    void noPlanOrPlacementChangesTheResult(long seed, Workspace work) throws SQLException {
        Random random = random(seed);
        RandomProgram program = new RandomProgram(random);
        Map<String, Database> placement = place(work, random);
        StringBuilder story = new StringBuilder(program.text()).append('\n');
        placement.forEach((locality, database) ->
                story.append(locality).append(" in ").append(database.name()).append("; "));
        work.write("random.klaim", program.text());
        work.put("gate", IntStream.range(0, RandomProgram.GATES).mapToObj(n -> "[" + n + "]"));
        World world = new World();
        boolean hadLanes = false;
        for (int round = 0; round < 2; round++) {
            List<List<Long>> input = input(random);
            world.of("source").addAll(input);
            world.drain(program);
            String flags = flags(random, program.keyed);
            hadLanes |= flags.contains("--lanes");
            story.append("\nput ").append(input).append("\nrun").append(flags);
            work.put("source", input.stream().map(List::toString));
            try {
                Result run = work.klaim("run random.klaim --drain" + flags);
                assertThat(run.status()).as(run.err()).isIn(0, 3);
                compare(work, world, placement, hadLanes);
            } catch (AssertionError e) {
                throw new AssertionError(
                        "Replay with -Dturns.first=%d -Dturns.seeds=1%n%s%n%s".formatted(seed, e.getMessage(), story),
                        e);
            }
        }
    }

    @Test
    void mostOfTheseProgramsGiveAnotherResultInAnotherOrder() {
        long dependent = LongStream.range(0, 40)
                .filter(seed -> {
                    RandomProgram program = new RandomProgram(random(seed));
                    List<List<Long>> input = input(random(seed));
                    List<List<Long>> reversed = new ArrayList<>(input);
                    Collections.reverse(reversed);
                    return !logged(program, input).equals(logged(program, reversed));
                })
                .count();

        assertThat(dependent).isGreaterThan(30);
    }

    private static Set<List<Long>> logged(RandomProgram program, List<List<Long>> input) {
        World world = new World();
        world.of("source").addAll(input);
        world.drain(program);
        return Set.copyOf(world.of("log"));
    }

    private static List<List<Long>> input(Random random) {
        int keys = 2 + random.nextInt(8);
        return Stream.generate(
                        () -> List.of(random.nextLong(RandomProgram.KINDS), random.nextLong(keys), random.nextLong(97)))
                .limit(15 + random.nextInt(25))
                .toList();
    }

    /** Beside other databases the log has one to itself, so that no instance comes back to it and its order is fixed. */
    private static Map<String, Database> place(Workspace work, Random random) throws SQLException {
        Supplier<Database.Kind> kind = () -> random.nextInt(3) == 0 ? Database.Kind.POSTGRES : Database.Kind.SQLITE;
        List<Database> databases = new ArrayList<>(List.of(work.store(kind.get())));
        int most = 1 + random.nextInt(3);
        Map<String, Database> placement = new TreeMap<>();
        for (String locality : PLACED) {
            int index = Math.min(random.nextInt(most), databases.size());
            if (index == databases.size()) {
                databases.add(work.site(locality, kind.get()));
            } else {
                work.site(locality, databases.get(index));
            }
            placement.put(locality, databases.get(index));
        }
        placement.put("log", databases.size() == 1 ? databases.get(0) : work.site("log", kind.get()));
        for (String table : World.TABLES) {
            placement
                    .get(table)
                    .execute("CREATE TABLE " + table + " (id integer PRIMARY KEY, n integer CHECK (n <> "
                            + World.REFUSED + "))");
        }
        return placement;
    }

    private static String flags(Random random, boolean keyed) {
        return Stream.of(
                        List.of("", "", " --no-fuse"),
                        List.of("", "", " --batch 1", " --batch 2", " --batch 7"),
                        List.of("", "", "", " --checkpoint tuple", " --checkpoint 3"),
                        List.of("", "", "", " --guarantee at-least-once", " --guarantee at-most-once"),
                        keyed ? List.of("", " --lanes 2", " --lanes 3") : List.of(""))
                .map(choices -> choices.get(random.nextInt(choices.size())))
                .collect(Collectors.joining());
    }

    private static void compare(Workspace work, World world, Map<String, Database> placement, boolean hadLanes)
            throws SQLException {
        boolean oneDatabase = Set.copyOf(placement.values()).size() == 1;
        Comparator<List<Long>> byKey = Comparator.comparing(tuple -> hadLanes ? tuple.get(0) : 0L);
        for (String space : Stream.concat(RandomProgram.SPACES.stream(), Stream.of("source", "log"))
                .toList()) {
            List<List<Long>> found = work.get(space).stream()
                    .map(tuple -> Json.parse(tuple)
                            .valueStream()
                            .map(JsonNode::asLong)
                            .toList())
                    .toList();
            // What is only added on a later visit to a database may land after what later tuples add on an earlier one.
            Comparator<List<Long>> order =
                    oneDatabase || !RandomProgram.SPACES.contains(space) ? byKey : Comparator.comparing(List::toString);
            assertThat(found.stream().sorted(order).toList())
                    .as(space)
                    .isEqualTo(world.of(space).stream().sorted(order).toList());
        }
        for (String table : World.TABLES) {
            assertThat(placement
                            .get(table)
                            .column("SELECT '[' || id || ', ' || n || ']' FROM " + table + " ORDER BY id"))
                    .as(table)
                    .isEqualTo(world.of(table).stream().map(List::toString).toList());
        }
        JsonNode status = work.status();
        assertThat(Stream.of("dead", "waiting", "held", "ready")
                        .map(count -> status.required(count).asInt()))
                .as("dead, waiting, held and ready")
                .containsExactly(world.dead, world.waiting, world.held, 0);
    }
}
