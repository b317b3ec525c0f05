package io.klaimflow.system.turns;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A random program whose result depends on the order of its tuples, and is fixed by that order. Its triggers take
 * {@code (kind, k, v)} from one source, and all else is {@code (key, number)}. With {@code by(k)}, an instance touches only its own key.
 */
final class RandomProgram {
    static final List<String> SPACES = List.of("a", "b", "c");
    static final int KINDS = 4;

    /** The space {@code gate} has the numbers below this, and an instance may ask for this one too. */
    static final int GATES = 22;

    private static final int DEEPEST = 2;
    private static final Code.Formula K = Code.Formula.of("k");
    private static final Code.Formula V = Code.Formula.of("v");
    private static final Code.Formula W = Code.Formula.of("w");

    final boolean keyed;
    private final Random random;
    private final List<Code> triggers = new ArrayList<>();
    private final Code procBody;
    private final boolean lastTakesAll;
    private int names;

    RandomProgram(Random random) {
        this.random = random;
        this.keyed = random.nextInt(3) == 0;
        this.procBody = block(1, null);
        this.lastTakesAll = random.nextBoolean();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            triggers.add(block(0, null).then(ending()));
        }
    }

    /** The first in the text that matches, or null. */
    Code triggerFor(List<Long> tuple) {
        int kind = tuple.get(0).intValue();
        return kind < triggers.size() ? triggers.get(kind) : lastTakesAll ? triggers.get(triggers.size() - 1) : null;
    }

    String text() {
        return Stream.concat(SPACES.stream(), Stream.of("source", "gate", "log"))
                        .map(name -> "newloc(" + name + " : sql). ")
                        .collect(Collectors.joining())
                + "newloc(t : table(key id, n)). newloc(q : queue(key id, n)).\n"
                + "proc Again(k, v, w, left) { if left == 0 then " + log().text() + " else " + procBody.text()
                + ". Again(k, v, w, left - 1) }\n"
                + IntStream.range(0, triggers.size())
                        .mapToObj(kind -> "in(%s, !k, !v)@source%s. let(w = 0).%n%s"
                                .formatted(
                                        lastTakesAll && kind == triggers.size() - 1 ? "_" : kind,
                                        keyed ? " by(k)" : "",
                                        triggers.get(kind).text()))
                        .collect(Collectors.joining("\n| "));
    }

    /** @param only the one locality that it may use, inside {@code atomic} */
    private Code block(int depth, String only) {
        Code block = statement(depth, only);
        for (int more = random.nextInt(4 - depth); more > 0; more--) {
            block = block.then(statement(depth, only));
        }
        return block;
    }

    private Code statement(int depth, String only) {
        String locality = only != null ? only : pick(List.of("a", "a", "b", "c", "t", "t", "q"));
        return switch (random.nextInt(depth < DEEPEST ? 16 : 8)) {
            case 0, 1, 2 -> Code.out(locality, key(), V.mixedWith(W));
            case 3 -> Code.let("v", V.mixedWith(W));
            case 4, 5 -> gather(locality);
            case 6 -> only != null ? risk() : random.nextBoolean() && !keyed ? gather("source") : awaitGate();
            case 7 -> random.nextInt(3) == 0 ? risk() : Code.out(locality, key(), W.modulo(17));
            case 8, 9, 10 -> probe(locality, block(depth + 1, only), block(depth + 1, only));
            case 11, 12 -> choice(block(depth + 1, only), block(depth + 1, only), true);
            case 13 -> loop(block(depth + 1, only));
            case 14 -> attempt(block(depth + 1, only), block(depth + 1, only));
            default -> {
                Code body = block(depth + 1, locality);
                yield attempt(
                        new Code(
                                "atomic { " + body.text() + " }",
                                (world, bindings) -> world.atomically(() -> body.run(world, bindings))),
                        Code.let("w", V));
            }
        };
    }

    private Code ending() {
        Code body = block(1, null).then(log());
        return switch (random.nextInt(7)) {
            case 0, 1 ->
                new Code("each(w = range(0, v % 4)). " + body.text(), (world, bindings) -> LongStream.range(
                                0, bindings.get("v") % 4)
                        .forEach(element -> {
                            Map<String, Long> own = new HashMap<>(bindings);
                            own.put("w", element);
                            world.instance(() -> body.run(world, own));
                        }));
            case 2 ->
                new Code(
                        "Again(k, v, w, v % 3)",
                        (world, bindings) -> {
                            for (long left = bindings.get("v") % 3; left > 0; left--) {
                                procBody.run(world, bindings);
                            }
                            log().run(world, bindings);
                        });
            case 3 ->
                new Code("eval(" + body.text() + ")@a", (world, bindings) -> {
                            Map<String, Long> own = new HashMap<>(bindings);
                            world.eval(() -> body.run(world, own));
                        })
                        .then(block(1, null));
            case 4 -> choice(body, log(), false);
            default -> log();
        };
    }

    private static Code log() {
        return Code.out("log", K, V, W);
    }

    private Code.Formula key() {
        return keyed ? K : pick(List.of(K, K, V.modulo(3), Code.Formula.of(1)));
    }

    /** A template whose last field is bound, and what matches it. */
    private record Template(String text, BiFunction<World, Map<String, Long>, List<List<Long>>> matches) {}

    private Template template(String locality, String formal) {
        Code.Formula key = !keyed && random.nextInt(4) == 0 ? null : key();
        int field = locality.equals("source") ? 1 : 0;
        return new Template(
                "(" + "_, ".repeat(field) + (key == null ? "_" : key.text()) + ", !" + formal + ")@" + locality,
                (world, bindings) -> world.of(locality).stream()
                        .filter(tuple -> key == null || tuple.get(field) == key.in(bindings))
                        .toList());
    }

    private boolean takes(String locality) {
        return !locality.equals("t") && random.nextInt(locality.equals("source") ? 4 : 2) == 0;
    }

    private Code probe(String locality, Code then, Code otherwise) {
        String formal = "x" + ++names;
        Template template = template(locality, formal);
        boolean takes = takes(locality);
        return new Code(
                "{ if %s%s then let(w = %s). %s%nelse %s }"
                        .formatted(takes ? "inp" : "readp", template.text(), formal, then.text(), otherwise.text()),
                (world, bindings) -> {
                    List<List<Long>> matches = template.matches().apply(world, bindings);
                    if (matches.isEmpty()) {
                        otherwise.run(world, bindings);
                        return;
                    }
                    if (takes) {
                        world.of(locality).remove(matches.get(0));
                    }
                    bindings.put("w", matches.get(0).get(1));
                    then.run(world, bindings);
                });
    }

    private Code gather(String locality) {
        String formal = "x" + ++names;
        Template template = template(locality, formal);
        boolean takes = takes(locality);
        return new Code(
                "%s%s. let(w = if %3$s == [] then 0 else (%3$s[0] * 3 + %3$s[len(%3$s) - 1] + sum(%3$s)) %% 97)"
                        .formatted(takes ? "inall" : "readall", template.text(), formal),
                (world, bindings) -> {
                    List<List<Long>> matches = template.matches().apply(world, bindings);
                    long[] found = matches.stream()
                            .mapToLong(tuple -> tuple.get(tuple.size() - 1))
                            .toArray();
                    if (takes) {
                        world.of(locality).removeAll(matches);
                    }
                    bindings.put(
                            "w",
                            found.length == 0
                                    ? 0
                                    : (found[0] * 3
                                                    + found[found.length - 1]
                                                    + LongStream.of(found).sum())
                                            % 97);
                });
    }

    private static Code awaitGate() {
        return new Code("read(v % " + (GATES + 1) + ")@gate", (world, bindings) -> {
            if (bindings.get("v") % (GATES + 1) == GATES) {
                throw new World.Pause();
            }
        });
    }

    private static Code risk() {
        return new Code(
                "let(w = 50 % (v % 11))",
                (world, bindings) -> {
                    if (bindings.get("v") % 11 == 0) {
                        throw new World.Wrong();
                    }
                    bindings.put("w", 50 % (bindings.get("v") % 11));
                });
    }

    private Code choice(Code then, Code otherwise, boolean goesOn) {
        Code.Formula test = pick(List.of(V, W)).modulo(2);
        String text = "if %s == 0 then %s%nelse %s".formatted(test.text(), then.text(), otherwise.text());
        return new Code(
                goesOn ? "{ " + text + " }" : text,
                (world, bindings) -> (test.in(bindings) == 0 ? then : otherwise).run(world, bindings));
    }

    private Code loop(Code body) {
        return new Code(
                "for(i" + ++names + " = range(0, v % 3)) { " + body.text() + " }",
                (world, bindings) ->
                        LongStream.range(0, bindings.get("v") % 3).forEach(round -> body.run(world, bindings)));
    }

    private Code attempt(Code body, Code recovery) {
        return new Code(
                "try { %s } catch(e%d) { %s }".formatted(body.text(), ++names, recovery.text()), (world, bindings) -> {
                    Map<String, Long> before = Map.copyOf(bindings);
                    try {
                        body.run(world, bindings);
                    } catch (World.Wrong wrong) {
                        bindings.putAll(before);
                        recovery.run(world, bindings);
                    }
                });
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
