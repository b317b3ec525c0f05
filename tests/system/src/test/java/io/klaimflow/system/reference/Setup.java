package io.klaimflow.system.reference;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Workspace;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The databases that a {@link Scenario} runs on.
 *
 * @param databases the first is the default store
 * @param placement an index into those for each locality
 */
public record Setup(List<Database.Kind> databases, Map<String, Integer> placement) {
    public static Setup random(Random random) {
        List<Database.Kind> databases = random.ints(random.nextInt(1, 4), 0, 3)
                .mapToObj(draw -> draw == 0 ? Database.Kind.POSTGRES : Database.Kind.SQLITE)
                .toList();
        int ofNeighbours = random.nextInt(databases.size());
        Map<String, Integer> placement = new TreeMap<>();
        for (String locality :
                Stream.concat(Model.SPACES.stream(), Model.TABLES.stream()).toList()) {
            placement.put(
                    locality,
                    Generator.NEIGHBOURS.contains(locality) ? ofNeighbours : random.nextInt(databases.size()));
        }
        return new Setup(databases, placement);
    }

    /** Flags of {@code run} that must not change an outcome while nothing crashes. */
    public static String randomFlags(Random random) {
        return pick(random, "", "", " --no-fuse")
                + pick(random, "", "", " --batch 1", " --batch 2", " --batch 7")
                + pick(random, "", "", "", " --checkpoint tuple", " --checkpoint 3")
                + pick(random, "", "", "", " --guarantee at-least-once", " --guarantee at-most-once")
                + pick(random, "", "", " --lanes 2", " --lanes 3");
    }

    /** Makes the databases, and has the workspace's commands use them. Gives each locality's. */
    public Map<String, Database> create(Workspace work) throws SQLException {
        Map<Integer, Database> made = new TreeMap<>(Map.of(0, work.store(databases.get(0))));
        StringBuilder config = new StringBuilder();
        placement.forEach((locality, index) -> {
            Database shared = made.get(index);
            if (shared == null) {
                made.put(index, work.site(locality, databases.get(index)));
            } else {
                config.append("[sites.%s]%nurl = '%s'%n".formatted(locality, shared.url()));
            }
        });
        work.write("klaim.toml", config.toString());
        Map<String, Database> byLocality = new TreeMap<>();
        placement.forEach((locality, index) -> byLocality.put(locality, made.get(index)));
        for (String table : Model.TABLES) {
            byLocality
                    .get(table)
                    .execute("CREATE TABLE " + table
                            + " (tag text, owner text, id integer, n bigint, PRIMARY KEY (owner, id))");
        }
        return byLocality;
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
