package io.klaimflow.system.turns;

import static io.klaimflow.system.turns.Code.Formula.K;
import static io.klaimflow.system.turns.Code.Formula.V;
import static io.klaimflow.system.turns.Code.Formula.W;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A random program whose result depends on the order of its tuples, and is fixed by that order. Its triggers take
 * {@code (kind, k, v)} from one source, and all else is {@code (key, number)}. With {@code by(k)}, an instance touches only its own key.
 */
final class RandomProgram {
    static final List<String> SPACES = List.of("a", "b", "c", "notes");
    static final int KINDS = 4;

    /** The space {@code gate} has the numbers below this, and an instance may ask for this one too. */
    static final int GATES = 22;

    private static final int DEEPEST = 2;

    final boolean keyed;
    private final Random random;
    private final List<Code> triggers = new ArrayList<>();
    private final RandomLookUps lookUps;
    private final Code procBody;
    private final boolean lastTakesAll;
    private int names;

    RandomProgram(Random random) {
        this.random = random;
        this.keyed = random.nextInt(3) == 0;
        this.lookUps = new RandomLookUps(random, keyed);
        this.procBody = block(Context.TOP.flat());
        this.lastTakesAll = random.nextBoolean();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            // This brings what earlier tuples did into the log, where random statements often do not.
            Code tally = lookUps.gather("a").then(Code.out("a", lookUps.key(), V.mixedWith(W)));
            triggers.add(block(Context.TOP).then(tally).then(ending()));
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
                + proc("Again", log())
                + proc("Nested", note())
                + IntStream.range(0, triggers.size())
                        .mapToObj(kind -> "in(%s, !k, !v)@source%s. let(w = 0).%n%s"
                                .formatted(
                                        lastTakesAll && kind == triggers.size() - 1 ? "_" : kind,
                                        keyed ? " by(k)" : "",
                                        triggers.get(kind).text()))
                        .collect(Collectors.joining("\n| "));
    }

    private String proc(String name, Code last) {
        return "proc %s(k, v, w, left) { if left == 0 then %s else %s. %1$s(k, v, w, left - 1) }%n"
                .formatted(name, last.text(), procBody.text());
    }

    private Code block(Context context) {
        Code block = statement(context);
        for (int more = random.nextInt(Math.max(1, 4 - context.depth())); more > 0; more--) {
            block = block.then(statement(context));
        }
        return block;
    }

    private Code statement(Context context) {
        String locality = context.only() != null ? context.only() : pick(List.of("a", "a", "b", "c", "t", "t", "q"));
        Context flat = context.flat();
        return switch (random.nextInt(context.depth() >= DEEPEST ? 10 : context.mayJoin() ? 25 : 20)) {
            case 0, 1, 2 -> Code.out(locality, lookUps.key(), V.mixedWith(W));
            case 3 -> Code.let("v", V.mixedWith(W));
            case 4, 5 -> lookUps.gather(locality);
            case 6 ->
                context.only() == null && !keyed && random.nextBoolean()
                        ? lookUps.gather("source")
                        : context.mayPause() ? awaitGate() : risk();
            case 7 -> random.nextInt(3) == 0 ? risk() : Code.out(locality, lookUps.key(), W.modulo(17));
            case 8 -> lookUps.delete(locality);
            case 9 -> update(locality);
            case 10, 11 -> lookUps.probe(locality, block(flat), block(flat));
            case 12 -> context.only() == null ? lookUps.select(locality, block(flat), block(flat)) : risk();
            case 13, 14 -> choice(block(flat), block(flat), true);
            case 15 -> loop(block(flat));
            case 16, 17 -> lookUps.loop(locality, false, block(flat));
            case 18 -> attempt(context, false);
            case 19 -> {
                Code body = block(context.atomic(locality));
                yield attempt(
                        new Code(
                                "atomic { " + body.text() + " }",
                                (world, bindings) -> world.atomically(() -> body.run(world, bindings))),
                        "",
                        Code.let("w", V));
            }
            case 20, 21 -> attempt(context, true);
            default -> join(context, locality);
        };
    }

    /** A block whose children change no binding of what follows it. */
    private Code join(Context context, String locality) {
        Code body = block(context.child()).then(note());
        return switch (random.nextInt(context.inTry() ? 4 : 6)) {
            case 0, 1 -> lookUps.loop(locality, true, body);
            case 2, 3 -> new Code("{ " + each(body).text() + " }", each(body).meaning());
            case 4 -> {
                Code call = call("Nested", note());
                yield new Code(
                        "{ " + call.text() + " }", (world, bindings) -> call.run(world, new HashMap<>(bindings)));
            }
            // The sides of a fork come in any order, so one of them does nothing that could be seen.
            default ->
                new Code(
                        "{ let(v = 0) | " + body.text() + " }",
                        (world, bindings) -> body.run(world, new HashMap<>(bindings)));
        };
    }

    private static Code each(Code body) {
        return new Code(
                "each(w = range(0, v % 4)). " + body.text(),
                (world, bindings) -> world.join(() -> {
                    for (long element = 0; element < bindings.get("v") % 4; element++) {
                        Map<String, Long> own = new HashMap<>(bindings);
                        own.put("w", element);
                        world.child(() -> body.run(world, own));
                    }
                }));
    }

    private Code call(String proc, Code last) {
        return new Code(proc + "(k, v, w, v % 3)", (world, bindings) -> {
            for (long left = bindings.get("v") % 3; left > 0; left--) {
                procBody.run(world, bindings);
            }
            last.run(world, bindings);
        });
    }

    private Code ending() {
        Code body = block(Context.TOP.deeper()).then(log());
        return switch (random.nextInt(7)) {
            case 0, 1 -> each(body);
            case 2 -> call("Again", log());
            case 3 ->
                new Code("eval(" + body.text() + ")@a", (world, bindings) -> {
                            Map<String, Long> own = new HashMap<>(bindings);
                            world.eval(() -> body.run(world, own));
                        })
                        .then(block(Context.TOP.deeper()));
            case 4 -> choice(body, log(), false);
            default -> log();
        };
    }

    /** For the inside of a block, since no instance may come back to the log. */
    private static Code note() {
        return Code.out("notes", K, V, W);
    }

    private static Code log() {
        return Code.out("log", K, V, W);
    }

    /** A space has no rows to update, and gets a tuple instead. */
    private Code update(String locality) {
        if (!World.TABLES.contains(locality)) {
            return Code.out(locality, lookUps.key(), V);
        }
        Code.Formula key = lookUps.key();
        Code.Formula number = pick(List.of(V.mixedWith(W), W.modulo(17)));
        String update = "update(%s, %s)@%s".formatted(key.text(), number.text(), locality);
        boolean isTest = random.nextBoolean();
        return new Code(
                isTest ? "{ if " + update + " then let(w = 1) else let(w = 2) }" : update, (world, bindings) -> {
                    boolean existed = world.update(locality, List.of(key.in(bindings), number.in(bindings)));
                    if (isTest) {
                        bindings.put("w", existed ? 1L : 2L);
                    }
                });
    }

    private static Code awaitGate() {
        return new Code("read(v % " + (GATES + 1) + ")@gate", (world, bindings) -> {
            if (bindings.get("v") % (GATES + 1) == GATES) {
                throw new World.Pause();
            }
        });
    }

    private Code risk() {
        if (random.nextBoolean()) {
            return new Code(
                    "{ if (v + w) % 7 == 0 then fail(w) }",
                    (world, bindings) -> {
                        if ((V.in(bindings) + W.in(bindings)) % 7 == 0) {
                            throw new World.Wrong();
                        }
                    });
        }
        return Code.let("w", new Code.Formula("50 % (v % 11)", bindings -> World.remainder(50, V.in(bindings) % 11)));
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

    /** A body that never pauses always finishes, so its deadline takes no tuple and changes nothing. */
    private Code attempt(Context context, boolean joins) {
        boolean hasDeadline = context.only() == null && random.nextInt(3) == 0;
        String deadline =
                hasDeadline ? pick(List.of(" within 0", " until in(k, _)@a", " until in(k, _)@b within 1")) : "";
        Context inside = context.attempt(joins, hasDeadline);
        Code recovery = block(context.flat());
        if (!joins) {
            return attempt(block(inside), deadline, recovery);
        }
        Code child = block(inside.child()).then(risk()).then(note());
        Code body = random.nextBoolean() ? each(child) : lookUps.loop(pick(List.of("a", "b", "t", "q")), true, child);
        return attempt(body, deadline, recovery);
    }

    private Code attempt(Code body, String deadline, Code recovery) {
        return new Code(
                "try { %s }%s catch(e%d) { %s }".formatted(body.text(), deadline, ++names, recovery.text()),
                (world, bindings) -> {
                    Map<String, Long> before = Map.copyOf(bindings);
                    if (!world.attempt(() -> body.run(world, bindings))) {
                        bindings.putAll(before);
                        recovery.run(world, bindings);
                    }
                });
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
