package io.klaimflow.system.turns;

import static io.klaimflow.system.turns.Code.Formula.V;
import static io.klaimflow.system.turns.Code.Formula.W;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The statements of a {@link RandomProgram} that have a template. Each leaves what it found in {@code w}. */
final class RandomLookUps {
    /** A loop over more matches is left out, since one that adds to its locality doubles it. */
    private static final int MOST_VISITS = 6;

    /** A {@code where} on the bound field, or nothing. */
    private record Condition(String text, BiPredicate<Long, Map<String, Long>> holds) {}

    /** A template whose last field is bound. It has no key if that is null. */
    private record Template(String locality, Code.Formula key, String formal, Condition where) {
        String text() {
            return "(%s%s, !%s)@%s%s"
                    .formatted("_, ".repeat(keyField()), key == null ? "_" : key.text(), formal, locality, where.text);
        }

        private int keyField() {
            return locality.equals("source") ? 1 : 0;
        }

        boolean matches(List<Long> tuple, Map<String, Long> bindings) {
            return (key == null || tuple.get(keyField()) == key.in(bindings))
                    && where.holds.test(tuple.get(tuple.size() - 1), bindings);
        }

        /** For the start of a loop. A condition that fails does so only when the loop has come that far. */
        boolean mayMatch(List<Long> tuple, Map<String, Long> bindings) {
            try {
                return matches(tuple, bindings);
            } catch (World.Wrong wrong) {
                return true;
            }
        }

        /** Lazily, since a condition is tested only as far as needed. */
        Stream<List<Long>> in(World world, Map<String, Long> bindings) {
            return world.of(locality).stream().filter(tuple -> matches(tuple, bindings));
        }

        /** Binds {@code w} to the oldest match, and says whether there was one. */
        boolean find(boolean takes, World world, Map<String, Long> bindings) {
            Optional<List<Long>> oldest = in(world, bindings).findFirst();
            oldest.ifPresent(tuple -> bindings.put("w", tuple.get(1)));
            oldest.filter(tuple -> takes).ifPresent(world.of(locality)::remove);
            return oldest.isPresent();
        }
    }

    private static final Condition ANY = new Condition("", (value, bindings) -> true);

    private final Random random;
    private final boolean keyed;
    private int names;

    RandomLookUps(Random random, boolean keyed) {
        this.random = random;
        this.keyed = keyed;
    }

    Code.Formula key() {
        List<Code.Formula> keys = List.of(Code.Formula.K, Code.Formula.K, V.modulo(3), Code.Formula.of(1));
        return keys.get(keyed ? 0 : random.nextInt(keys.size()));
    }

    Code probe(String locality, Code then, Code otherwise) {
        Template template = template(locality);
        boolean takes = takes(locality);
        return new Code(
                "{ if %s%s then let(w = %s). %s%nelse %s }"
                        .formatted(
                                takes ? "inp" : "readp",
                                template.text(),
                                template.formal,
                                then.text(),
                                otherwise.text()),
                (world, bindings) -> (template.find(takes, world, bindings) ? then : otherwise).run(world, bindings));
    }

    /** The last branch finds the tuple that is put first, so it never pauses. */
    Code select(String locality, Code first, Code last) {
        Template preferred = template(locality);
        Template certain = new Template(locality, key(), "x" + ++names, ANY);
        boolean takes = takes(locality);
        return Code.out(locality, certain.key, V)
                .then(new Code(
                        "select { sleep(0) } or { %s%s. let(w = %s). %s }%nor { read%s. let(w = %s). %s }"
                                .formatted(
                                        takes ? "in" : "read",
                                        preferred.text(),
                                        preferred.formal,
                                        first.text(),
                                        certain.text(),
                                        certain.formal,
                                        last.text()),
                        (world, bindings) -> {
                            if (preferred.find(takes, world, bindings)) {
                                first.run(world, bindings);
                            } else {
                                certain.find(false, world, bindings);
                                last.run(world, bindings);
                            }
                        }));
    }

    Code gather(String locality) {
        Template template = template(locality);
        boolean takes = takes(locality);
        return new Code(
                "%s%s. let(w = if %3$s == [] then 0 else (%3$s[0] * 3 + %3$s[len(%3$s) - 1] + sum(%3$s)) %% 97)"
                        .formatted(takes ? "inall" : "readall", template.text(), template.formal),
                (world, bindings) -> {
                    List<List<Long>> matches = template.in(world, bindings).toList();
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

    Code delete(String locality) {
        Template template = template(locality);
        return new Code("delete" + template.text(), (world, bindings) -> world.of(locality)
                .removeAll(template.in(world, bindings).toList()));
    }

    /** With {@code each} it is a block that joins, and with {@code for} the body must not join. */
    Code loop(String locality, boolean isEach, Code body) {
        Template template = template(locality);
        Template counted = new Template(locality, template.key, "x" + ++names, ANY);
        String loop = (isEach ? "each%s. let(w = %s). %s" : "for%s { let(w = %s). %s }")
                .formatted(template.text(), template.formal, body.text());
        return new Code(
                "readall%s. { if len(%s) <= %d then %s }".formatted(counted.text(), counted.formal, MOST_VISITS, loop),
                (world, bindings) -> {
                    if (counted.in(world, bindings).count() > MOST_VISITS) {
                        return;
                    }
                    Map<String, Long> start = Map.copyOf(bindings);
                    List<List<Long>> matches = world.of(locality).stream()
                            .filter(tuple -> template.mayMatch(tuple, start))
                            .toList();
                    world.join(() -> matches.forEach(match -> world.asItIsNow(locality, match)
                            .filter(tuple -> template.matches(tuple, start))
                            .ifPresent(tuple -> {
                                Map<String, Long> own = isEach ? new HashMap<>(start) : bindings;
                                own.put("w", tuple.get(1));
                                if (isEach) {
                                    world.child(() -> body.run(world, own));
                                } else {
                                    body.run(world, own);
                                }
                            })));
                });
    }

    private Template template(String locality) {
        String formal = "x" + ++names;
        return new Template(locality, !keyed && random.nextInt(4) == 0 ? null : key(), formal, condition(formal));
    }

    /** On a table, the first three can go into the SQL. The fourth can in part, and its rest fails for some values. */
    private Condition condition(String formal) {
        return switch (random.nextInt(10)) {
            case 0 -> where(formal + " < v", (value, bindings) -> value < V.in(bindings));
            case 1 -> where("w <= " + formal, (value, bindings) -> W.in(bindings) <= value);
            case 2 -> where(formal + " != w", (value, bindings) -> value != W.in(bindings));
            case 3 ->
                where(
                        "%s > 20 and 50 %% (%1$s %% 11) > 0".formatted(formal),
                        (value, bindings) -> value > 20 && World.remainder(50, value % 11) > 0);
            case 4 ->
                where("(%s + v) %% 3 > 0".formatted(formal), (value, bindings) -> (value + V.in(bindings)) % 3 > 0);
            default -> ANY;
        };
    }

    private static Condition where(String text, BiPredicate<Long, Map<String, Long>> holds) {
        return new Condition(" where(" + text + ")", holds);
    }

    private boolean takes(String locality) {
        return !locality.equals("t") && random.nextInt(locality.equals("source") ? 4 : 2) == 0;
    }
}
