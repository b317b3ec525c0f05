package io.klaimflow.system.reference;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** A random program with input in rounds, and what must be left when each round has drained. The seed decides it all. */
public record Scenario(long seed, String program, List<Round> rounds) {
    /** Keeps a run short with batches of one. */
    private static final int MOST_STEPS = 1500;

    private static final int ROUNDS = 2;

    /** @param input JSON tuples by space */
    public record Round(Map<String, List<String>> input, Outcome expected) {}

    private record Input(int round, String space, List<Object> tuple) {}

    public static Scenario of(long seed) {
        return of(seed, 0);
    }

    /** The same scenario, with the expectations from another random order of the instances. */
    static Scenario of(long seed, long schedule) {
        // Random's first numbers are alike for neighbouring seeds.
        Random random = new Random(new SplittableRandom(seed).nextLong());
        while (true) {
            Generator generator = new Generator(random);
            Model model = generator.program();
            Listing listing = new Listing(model);
            List<Input> inputs = inputs(generator, random);
            if (rounds(new Interpreter(model, listing, new Random(0)), inputs, MOST_STEPS)
                    .isPresent()) {
                Interpreter interpreter = new Interpreter(model, listing, new Random(schedule));
                return new Scenario(
                        seed,
                        listing.text(),
                        rounds(interpreter, inputs, Integer.MAX_VALUE).orElseThrow());
            }
        }
    }

    private static Optional<List<Round>> rounds(Interpreter interpreter, List<Input> inputs, int mostSteps) {
        List<Round> rounds = new ArrayList<>();
        while (rounds.size() < ROUNDS) {
            Map<String, List<String>> json = new TreeMap<>();
            for (Input input : inputs) {
                if (input.round == rounds.size()) {
                    interpreter.put(input.space, input.tuple);
                    json.computeIfAbsent(input.space, space -> new ArrayList<>())
                            .add(Outcome.json(input.tuple));
                }
            }
            Optional<Outcome> outcome = interpreter.drain(mostSteps);
            if (outcome.isEmpty()) {
                return Optional.empty();
            }
            rounds.add(new Round(json, outcome.get()));
        }
        return Optional.of(rounds);
    }

    /** Some of what instances wait for comes only in the last round, and so to instances that are stored. */
    private static List<Input> inputs(Generator generator, Random random) {
        List<Input> inputs = new ArrayList<>();
        for (int job = random.nextInt(6, 16); job > 0; job--) {
            int trigger = random.nextInt(Generator.TRIGGERS);
            Object number = random.nextInt(12) == 0 ? "no int" : (Object) random.nextLong(20);
            inputs.add(new Input(
                    round(random), generator.sourceOf(trigger), List.of("job", (long) trigger, "j" + job, number)));
        }
        for (String space : Generator.LOCALITIES) {
            inputs.add(new Input(round(random), space, List.of("count", 0L)));
            for (long key = 0; key < Generator.FACT_KEYS; key++) {
                inputs.add(new Input(round(random), space, List.of("fact", key, random.nextLong(20))));
            }
        }
        return inputs;
    }

    private static int round(Random random) {
        return random.nextInt(3) == 0 ? ROUNDS - 1 : 0;
    }
}
