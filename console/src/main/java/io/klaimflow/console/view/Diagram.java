package io.klaimflow.console.view;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ProgramText;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A program's steps as the page draws them: nested as they branch.
 *
 * @param processes empty if the text has too many steps to draw
 */
public record Diagram(List<Place> places, List<Branch> processes) {
    private static final int MOST_STEPS = 2000;
    private static final int DEEPEST = 24;

    /** @param kind as it is declared */
    public record Place(String name, String kind) {}

    public record Branch(String label, List<Node> nodes) {}

    /**
     * @param kind {@code take}, {@code read}, {@code put}, {@code call}, {@code timer}, {@code choice}, {@code parallel}, {@code loop},
     *     {@code block}, {@code move}, {@code jump} or {@code step}
     * @param places the localities that it acts on or moves to. For a variable, they are all that it may name.
     */
    public record Node(
            String kind, @Nullable String file, int line, String source, List<String> places, List<Branch> branches) {}

    public static Diagram of(ProgramText text) {
        Program program = text.program();
        List<Place> places = program.localities().values().stream()
                .map(locality -> new Place(
                        locality.name(),
                        locality.kind() instanceof Locality.Table table && table.queue()
                                ? "queue"
                                : locality.kind().getClass().getSimpleName().toLowerCase(Locale.ROOT)))
                .toList();
        if (program.steps().size() > MOST_STEPS) {
            return new Diagram(places, List.of());
        }
        Walk walk = new Walk(text, new BitSet());
        return new Diagram(
                places,
                Stream.concat(
                                program.processes().stream()
                                        .map(process -> walk.branch(
                                                process.trigger() ? "For each tuple" : "Once",
                                                process.entry(),
                                                Integer.MAX_VALUE,
                                                0)),
                                program.procs().stream()
                                        .map(proc ->
                                                walk.branch("proc " + proc.name(), proc.entry(), Integer.MAX_VALUE, 0)))
                        .toList());
    }

    /** Steps are numbered in source order, so a branch ends where its steps reach the index at which the branches meet. */
    private record Walk(ProgramText text, BitSet drawn) {
        Branch branch(String label, int from, int until, int depth) {
            List<Node> nodes = new ArrayList<>();
            int at = from;
            while (at != Step.END && at < until) {
                Step step = text.step(at);
                Op op = step.op();
                if (op instanceof Compute.Repeat
                        || op instanceof Op.Leave
                        || (op instanceof Op.Scan scan && scan.kind() == Op.Scan.Kind.REPEAT)) {
                    break;
                }
                if (drawn.get(at) || depth > DEEPEST) {
                    nodes.add(node("jump", step, "goes on at line " + step.line(), List.of()));
                    break;
                }
                drawn.set(at);
                List<Map.Entry<String, Integer>> ways = ways(step);
                int after = after(step, ways);
                int limit =
                        op instanceof Op.Eval ? Integer.MAX_VALUE : after == Step.END ? until : Math.min(after, until);
                nodes.add(node(
                        kind(step, ways),
                        step,
                        source(step),
                        ways.stream()
                                .map(way -> branch(way.getKey(), way.getValue(), limit, depth + 1))
                                .toList()));
                at = after;
            }
            return new Branch(label, nodes);
        }

        private Node node(String kind, Step step, String source, List<Branch> branches) {
            var place = step.op() instanceof Op.Located located
                    ? located.place()
                    : step.op() instanceof Op.Eval eval ? eval.place() : null;
            List<String> places = place == null || kind.equals("jump")
                    ? List.of()
                    : text.possibleSpaces(place).stream()
                            .map(Space::name)
                            .filter(name -> !name.equals(Space.FRESH.name()))
                            .toList();
            return new Node(kind, text.program().fileAt(step.position()), step.line(), source, places, branches);
        }

        private static String source(Step step) {
            Op op = step.op();
            return op instanceof Op.Fork
                    ? "side by side"
                    : op instanceof Op.Select
                            ? "select: the first of these"
                            : op instanceof Op.Join join && join.guard() == null
                                    ? "a block, which ends when all in it have"
                                    : op instanceof Op.Atomic ? "atomic" : step.source();
        }

        /** The labels and first steps of its branches. */
        private List<Map.Entry<String, Integer>> ways(Step step) {
            Op op = step.op();
            if (op instanceof Compute.Branch branch) {
                return List.of(Map.entry("then", branch.then()), Map.entry("else", branch.otherwise()));
            } else if (op instanceof Op.Await await) {
                return await.within() == null
                        ? List.of()
                        : List.of(Map.entry("it comes", await.next()), Map.entry("the time is up", await.otherwise()));
            } else if (op instanceof Op.Match match) {
                return match.next() == match.otherwise()
                        ? List.of()
                        : List.of(Map.entry("found", match.next()), Map.entry("not found", match.otherwise()));
            } else if (op instanceof Op.Select || op instanceof Op.Fork) {
                List<Integer> firsts = op.successors();
                return IntStream.range(0, firsts.size())
                        .mapToObj(i -> Map.entry(
                                op instanceof Op.Fork ? (i == 0 ? "this" : "and this") : i == 0 ? "either" : "or",
                                firsts.get(i)))
                        .toList();
            } else if (op instanceof Compute.Try attempt) {
                return List.of(
                        Map.entry("try", attempt.body()),
                        Map.entry("catch", attempt.handler().next()));
            } else if (op instanceof Op.Join join) {
                return join.guard() == null
                        ? List.of(Map.entry("block", join.body()))
                        : List.of(
                                Map.entry("try", join.body()),
                                Map.entry(
                                        join.guard().until() == Step.END
                                                ? "catch"
                                                : "catch, also on "
                                                        + text.step(join.guard().until())
                                                                .source(),
                                        join.guard().handler().next()));
            } else if (op instanceof Op.Eval eval) {
                return List.of(Map.entry("moves to " + eval.place().name(), eval.body()));
            } else if (op instanceof Op.Atomic atomic) {
                return List.of(Map.entry("all or nothing", atomic.body()));
            } else if (op instanceof Op.Each || (op instanceof Op.Scan scan && scan.kind() == Op.Scan.Kind.EACH)) {
                return List.of(Map.entry("a child for each", op.successors().get(0)));
            }
            return op instanceof Compute.For || (op instanceof Op.Scan loop && !loop.takes())
                    ? List.of(Map.entry("for each, in turn", op.successors().get(0)))
                    : List.of();
        }

        /** The step that is drawn below this one and its branches. */
        private int after(Step step, List<Map.Entry<String, Integer>> ways) {
            Op op = step.op();
            if (op instanceof Op.Join join && join.next() != Step.END) {
                return join.next();
            } else if (op instanceof Op.Eval eval) {
                return eval.next();
            } else if (op instanceof Compute.For loop) {
                return loop.after();
            } else if (op instanceof Op.Scan scan) {
                return scan.after();
            } else if (op instanceof Op.Atomic atomic) {
                return reach(atomic.body()).nextSetBit(atomic.last() + 1);
            } else if (ways.isEmpty()) {
                return op.successors().isEmpty() || op instanceof Compute.Fail
                        ? Step.END
                        : op.successors().get(0);
            }
            BitSet seen = new BitSet();
            BitSet shared = new BitSet();
            for (Map.Entry<String, Integer> way : ways) {
                BitSet own = reach(way.getValue());
                BitSet both = (BitSet) own.clone();
                both.and(seen);
                shared.or(both);
                seen.or(own);
            }
            return shared.nextSetBit(0);
        }

        /** Without going round a loop. */
        private BitSet reach(int from) {
            BitSet reached = new BitSet();
            reached.set(Math.max(from, 0), from != Step.END);
            for (int at = reached.nextSetBit(0); at >= 0; at = reached.nextSetBit(at + 1)) {
                for (int next : text.step(at).op().successors()) {
                    if (next > at) {
                        reached.set(next);
                    }
                }
            }
            return reached;
        }

        private String kind(Step step, List<Map.Entry<String, Integer>> ways) {
            Op op = step.op();
            if (op instanceof Op.Eval) {
                return "move";
            } else if (op instanceof Op.Fork || op instanceof Op.Each) {
                return "parallel";
            } else if (op instanceof Compute.For || (op instanceof Op.Scan && !ways.isEmpty())) {
                return "loop";
            } else if (op instanceof Op.Join || op instanceof Op.Atomic || op instanceof Compute.Try) {
                return "block";
            } else if (!ways.isEmpty()) {
                return "choice";
            } else if (op instanceof Op.Lookup lookup) {
                return lookup.takes() ? "take" : lookup.changes() ? "put" : "read";
            } else if (op instanceof Op.Out) {
                return text.destination(step, Locality.Service.class).isPresent() ? "call" : "put";
            }
            return op instanceof Op.Sleep ? "timer" : op instanceof Op.Call ? "jump" : "step";
        }
    }
}
