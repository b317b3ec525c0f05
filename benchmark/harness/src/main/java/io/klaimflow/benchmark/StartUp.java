package io.klaimflow.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** One command that makes a store, loads three tuples, moves them and prints them. */
record StartUp(Kind kind) implements Trial {
    @Override
    public String name() {
        return "start-up, three tuples";
    }

    @Override
    public Entrant entrant() {
        return Entrant.DIRECT;
    }

    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        try (Rig rig = lab.empty(kind, entrant())) {
            Path input = Files.write(
                    rig.folder().resolve("main.jsonl"), List.of("[\"key1\", 1]", "[\"key2\", 2]", "[\"key3\", 3]"));
            try (Child run =
                    rig.klaim(Workloads.FIRST_FIELD, List.of("--drain", "--load", "main=" + input, "--print", "s1"))) {
                double seconds = run.await();
                Workloads.moved(3).inOrder().check(run.output());
                return Map.of(Quantity.WHOLE, seconds);
            }
        }
    }
}
