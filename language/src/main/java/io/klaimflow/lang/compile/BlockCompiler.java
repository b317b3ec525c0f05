package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.Condition;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Region;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Body;
import io.klaimflow.lang.syntax.Name;
import io.klaimflow.lang.syntax.Sequence;
import io.klaimflow.lang.syntax.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Lays down the steps of the actions that hold blocks. */
record BlockCompiler(
        Compiler program, ProcessCompiler process, ExpressionCompiler expressions, SlotTable names, StepList steps) {

    /** What is known of a block only after its first step has been added. */
    private static final class Extent {
        int first;
        int last;
        int endOfActions;
    }

    void block(Body body) {
        block(body.openingBrace(), body.process(), List.of());
    }

    private void block(int brace, Sequence body, List<Handler.Saved> restored) {
        if (!body.joins()) {
            process.sequence(body);
            return;
        }
        Edge start = new Edge();
        Edge next = new Edge();
        Extent extent = new Extent();
        int join =
                steps.add(brace, "{ ... }", () -> new Op.Join(start.target, extent.last, next.target, restored, null));
        children(join, start, body);
        extent.last = steps.lastIndex();
        steps.open(next);
    }

    /** Compiles the body of a block that joins. */
    private void children(int join, Edge start, Sequence body) {
        steps.open(start);
        names.aside(() -> steps.inside(steps.around.joinedAt(join), () -> process.sequence(body)));
        steps.suspend();
        names.lostInJoin.addAll(boundIn(body));
    }

    void atomic(Action.Atomic atomic) {
        List<Integer> located = steps.around.located();
        int firstAction = located.size();
        Extent extent = new Extent();
        steps.addWithNext(
                atomic.span(),
                body -> new Op.Atomic(
                        body,
                        extent.last,
                        Collections.unmodifiableList(located.subList(firstAction, extent.endOfActions))));
        steps.inside(steps.around.handledBy(null), () -> process.sequence(atomic.body()));
        extent.last = steps.lastIndex();
        extent.endOfActions = located.size();
    }

    void loop(Action.For loop) {
        Expression list = expressions.compile(loop.list());
        String items = loopName("items");
        String index = loopName("index");
        Compute.Loop slots = new Compute.Loop(names.slot(loop.name().text()), names.slot(items), names.slot(index));
        Edge body = new Edge();
        Edge after = new Edge();
        steps.add(loop.span(), () -> new Compute.For(slots, list, body.target, after.target));

        BindingChain before = names.here();
        names.push(items);
        names.push(index);
        rounds(
                List.of(loop.name()),
                body,
                loop.body(),
                loop.span(),
                () -> new Compute.Repeat(slots, body.target, after.target));
        names.rewind(before);
        steps.open(after);
    }

    void loop(Action.ForMatches loop) {
        Action.Lookup lookup = loop.matches();
        Template template = expressions.template(lookup, false);
        Supplier<Place> place = expressions.place(lookup.place());
        int cursor = names.slot(loopName("cursor"));
        List<Handler.Saved> saved = new ArrayList<>();
        Edge body = new Edge();
        Edge after = new Edge();
        int start = steps.add(
                lookup.span(),
                () -> new Op.Scan(Op.Scan.Kind.FOR, template, place.get(), cursor, saved, body.target, after.target));
        steps.noteLocated();

        BindingChain before = names.here();
        Set<String> rebound = boundIn(loop.body().process());
        loop.binds().forEach(formal -> rebound.add(formal.text()));
        rebound.removeIf(name -> !names.isBound(name) || !isReadBy(name, lookup, template));
        rebound.forEach(name -> saved.add(save(name, loopName("saved " + name))));
        names.push(loopName("cursor"));
        Extent extent = new Extent();
        steps.inside(
                steps.around.in(() -> new Region(start, start + 1, extent.last)),
                () -> rounds(
                        loop.binds(),
                        body,
                        loop.body(),
                        lookup.span(),
                        () -> new Op.Scan(
                                Op.Scan.Kind.REPEAT,
                                template,
                                asSaved(place.get(), saved),
                                cursor,
                                saved,
                                body.target,
                                after.target)));
        steps.noteLocated();
        extent.last = steps.lastIndex();
        names.rewind(before);
        steps.open(after);
    }

    private boolean isReadBy(String name, Action.Lookup lookup, Template template) {
        Condition where = template.where();
        return name.equals(lookup.place().text())
                || (where != null && where.test().reads().anyMatch(slot -> slot == names.slot(name)));
    }

    private static Place asSaved(Place place, List<Handler.Saved> saved) {
        for (Handler.Saved name : saved) {
            if (place instanceof Place.Variable variable && variable.slot() == name.slot()) {
                return new Place.Variable(variable.name(), name.copy(), variable.onlyFresh());
            }
        }
        return place;
    }

    /** Compiles a loop's body and its closing brace. The loop may have no round, so a {@code fail} in it says nothing. */
    private void rounds(List<Name> bound, Edge start, Body body, Span header, Supplier<Op> repeat) {
        BindingChain betweenRounds = names.here();
        boolean hadFailed = names.hasFailed;
        bound.forEach(name -> names.bind(name.text()));
        steps.open(start);
        steps.inside(steps.around.deeper(1, 0, 0), () -> block(body));
        names.hasFailed = hadFailed;
        names.rewind(betweenRounds);
        steps.add(body.closingBrace(), "repeat " + program.source.oneLine(header), repeat);
    }

    private String loopName(String part) {
        return "for " + (steps.around.depth().loops() + 1) + " " + part;
    }

    void select(Action.Select select) {
        List<Edge> heads = new ArrayList<>();
        List<Handler.Saved> saved = new ArrayList<>();
        List<Body> valid = select.branches().stream()
                .filter(branch -> !branch.process().actions().isEmpty())
                .toList();
        steps.add(
                select.span().start(),
                valid.stream()
                        .map(branch -> head(branch.process().actions().get(0)))
                        .collect(Collectors.joining(" or ", "select ", "")),
                () -> new Op.Select(heads.stream().map(head -> head.target).toList(), saved));
        Branches branches = new Branches(names, steps);
        for (Body branch : valid) {
            Edge head = new Edge();
            heads.add(head);
            steps.open(head);
            steps.inside(steps.around.deeper(0, 0, 1), () -> branch(branch, saved));
            branches.endBranch();
        }
        branches.meet();
    }

    private String head(Action first) {
        if (first instanceof Action.Lookup lookup) {
            return program.source.oneLine(lookup.span());
        }
        return first instanceof Action.Sleep sleep ? program.source.oneLine(sleep.span()) : "";
    }

    private void branch(Body branch, List<Handler.Saved> saved) {
        Sequence body = branch.process();
        Action head = body.actions().get(0);
        BindingChain before = names.here();
        List<Handler.Saved> restored = head.binds().stream()
                .map(Name::text)
                .filter(name -> body.joins() && names.isBound(name))
                .map(name -> save(name, "select " + steps.around.depth().selects() + " " + name))
                .toList();
        saved.addAll(restored);
        process.action(head);
        block(branch.openingBrace(), body.rest(), restored);
        if (body.joins()) {
            names.rewind(before);
            head.binds().forEach(name -> names.lostInJoin.add(name.text()));
        }
    }

    void attempt(Action.Try attempt) {
        List<Handler.Saved> saved = new ArrayList<>();
        int errorSlot = names.slot(attempt.error().text());
        int owner = steps.lastIndex() + 1;
        Edge recovery = new Edge();
        Extent extent = new Extent();
        Supplier<Region> region = () -> new Region(owner, extent.first, extent.last);
        Supplier<Handler> handler =
                () -> new Handler(Collections.unmodifiableList(saved), errorSlot, recovery.target, region.get());

        Branches branches = new Branches(names, steps);
        steps.inside(steps.around.deeper(0, 1, 0), () -> {
            if (attempt.cancels() || attempt.body().process().joins()) {
                guarded(attempt, handler);
            } else {
                steps.addWithNext(attempt.span(), body -> new Compute.Try(handler.get(), body));
                atRisk(attempt).forEach(name -> saved.add(save(name, tryName(name))));
                steps.inside(steps.around.handledBy(handler), () -> block(attempt.body()));
            }
        });
        branches.endBranch();

        extent.first = steps.lastIndex() + 1;
        steps.open(recovery);
        BindingChain before = names.here();
        names.bind(attempt.error().text());
        steps.inside(steps.around.in(region), () -> block(attempt.recovery()));
        if (attempt.recovery().process().joins()) {
            names.rewind(before);
        }
        extent.last = steps.lastIndex();
        branches.endBranch();
        branches.meet();
    }

    /** The body of a {@code try} that other instances run, so that the one that begins it keeps its bindings for the catch. */
    private void guarded(Action.Try attempt, Supplier<Handler> handler) {
        Sequence body = attempt.body().process();
        Expression within = attempt.within() == null ? null : expressions.compile(attempt.within());
        OptionalInt parentSlot = body.joins() ? OptionalInt.empty() : OptionalInt.of(names.slot(tryName("its parent")));
        Edge start = new Edge();
        Edge until = new Edge();
        Edge next = new Edge();
        Extent extent = new Extent();
        int join = steps.add(
                attempt.span().start(),
                attempt.until() == null
                        ? "try"
                        : "try until " + program.source.oneLine(attempt.until().span()),
                () -> new Op.Join(
                        start.target,
                        extent.last,
                        next.target,
                        List.of(),
                        new Op.Guard(handler.get(), until.target, within, parentSlot)));
        Action.Lookup watched = attempt.until();
        if (watched != null) {
            steps.open(until);
            names.aside(() -> process.action(watched));
            steps.suspend();
        }
        if (parentSlot.isEmpty()) {
            children(join, start, body);
        } else {
            names.push(tryName("its parent"));
            steps.open(start);
            steps.inside(steps.around.joinedAt(join), () -> process.sequence(body));
            steps.add(attempt.body().closingBrace(), "end try", () -> new Op.Leave(parentSlot.getAsInt(), next.target));
        }
        extent.last = steps.lastIndex();
        steps.open(next);
    }

    private String tryName(String part) {
        return "try " + steps.around.depth().tries() + " " + part;
    }

    private Handler.Saved save(String name, String hiddenName) {
        return new Handler.Saved(names.slot(name), names.push(hiddenName));
    }

    /** The names that are bound now and that the body may bind again. */
    private Set<String> atRisk(Action.Try attempt) {
        Set<String> rebound = boundIn(attempt.body().process());
        rebound.removeIf(name -> !names.isBound(name));
        return program.maySave(rebound.size(), attempt.span()) ? rebound : Set.of();
    }

    private static Set<String> boundIn(Sequence body) {
        Set<String> bound = new TreeSet<>();
        body.forEachAction(action -> action.binds().forEach(name -> bound.add(name.text())));
        return bound;
    }
}
