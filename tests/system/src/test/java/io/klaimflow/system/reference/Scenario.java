package io.klaimflow.system.reference;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A random program with input in rounds, and what must be left when each round has drained. The seed decides it all. */
public record Scenario(long seed, String program, List<Round> rounds) {
    /** Keeps a run short with batches of one. */
    private static final int MOST_STEPS = 3000;

    private static final int ROUNDS = 3;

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
            Interpreter trial = new Interpreter(model, listing, new Random(0));
            if (rounds(trial, inputs, seed, MOST_STEPS).isPresent()
                    && trial.race().isEmpty()) {
                Interpreter interpreter = new Interpreter(model, listing, new Random(schedule));
                return new Scenario(
                        seed,
                        listing.text(),
                        rounds(interpreter, inputs, seed, Integer.MAX_VALUE).orElseThrow());
            }
        }
    }

    private static Optional<List<Round>> rounds(Interpreter interpreter, List<Input> inputs, long seed, int mostSteps) {
        List<Round> rounds = new ArrayList<>();
        Random random = new Random(seed);
        while (rounds.size() < ROUNDS) {
            Map<String, List<String>> json = new TreeMap<>();
            List<Input> mail = mail(interpreter, rounds.size(), random);
            for (Input input : Stream.concat(inputs.stream(), mail.stream()).toList()) {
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

    /** Answers some of the stored waits and {@code until}s, often several of one instance at once. */
    private static List<Input> mail(Interpreter interpreter, int round, Random random) {
        List<Input> mail = new ArrayList<>();
        for (Interpreter.Awaited awaited : interpreter.awaited("mail").stream()
                .distinct()
                .sorted(Comparator.comparing(Interpreter.Awaited::toString))
                .toList()) {
            for (int left = random.nextInt(3) == 0 ? 0 : random.nextInt(1, 4); left > 0; left--) {
                List<Object> tuple = new ArrayList<>(awaited.fields());
                tuple.add(random.nextLong(20));
                mail.add(new Input(round, awaited.space(), tuple));
            }
        }
        return mail;
    }

    /** Some of what instances wait for comes only in the second round, and so to instances that are stored. */
    private static List<Input> inputs(Generator generator, Random random) {
        List<Input> inputs = new ArrayList<>();
        for (int job = random.nextInt(6, 16); job > 0; job--) {
            int trigger = random.nextInt(Generator.TRIGGERS);
            Object number = random.nextInt(12) == 0 ? "no int" : (Object) random.nextLong(20);
            inputs.add(new Input(
                    round(random), generator.sourceOf(trigger), List.of("job", (long) trigger, "j" + job, number)));
        }
        for (String space : Model.SPACES) {
            inputs.add(new Input(round(random), space, List.of("count", 0L)));
            for (long key = 0; key < Generator.FACT_KEYS; key++) {
                inputs.add(new Input(round(random), space, List.of("fact", key, random.nextLong(20))));
            }
        }
        return inputs;
    }

    private static int round(Random random) {
        return random.nextInt(3) == 0 ? 1 : 0;
    }
}
