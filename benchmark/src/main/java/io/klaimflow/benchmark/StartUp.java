package io.klaimflow.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One command that makes a store, loads three tuples, moves them and prints them. */
record StartUp() implements Trial {
    private static final List<String> KEYS = List.of("a", "b", "c");

    @Override
    public String name() {
        return "start-up, three tuples";
    }

    @Override
    public int items() {
        return KEYS.size();
    }

    @Override
    public Map<Quantity, Double> run(Database database, Klaim klaim) throws IOException, InterruptedException {
        Path input = Files.write(
                klaim.folder().resolve("main.jsonl"),
                KEYS.stream().map(key -> "[\"" + key + "\", 1]").toList());
        double seconds = klaim.drain(Workload.FIRST_FIELD, "--load", "main=" + input, "--print", "s1");
        new Expected("s1", items(), true, i -> "[\"" + KEYS.get(i - 1) + "\"]").check(klaim.output());
        return Map.of(Quantity.WHOLE, seconds);
    }
}
