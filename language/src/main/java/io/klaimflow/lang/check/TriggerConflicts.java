package io.klaimflow.lang.check;

import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Expr;
import io.klaimflow.lang.syntax.Field;
import io.klaimflow.lang.syntax.Sequence;
import io.klaimflow.lang.syntax.Span;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds each waiting action whose tuples a trigger on the same locality could take. */
final class TriggerConflicts {
    /** Every pair is compared, which in a generated program could take minutes; and this is only advice. */
    private static final long MAX_COMPARED_FIELDS = 5_000_000;

    private record Channel(String locality, int arity) {
        static Channel of(Action.Lookup lookup) {
            return new Channel(lookup.place().text(), lookup.template().size());
        }
    }

    private final Tree tree;
    private final Declarations declarations;
    private final Predicate<Span> allowed;
    private final BiConsumer<Action.Lookup, Action.Lookup> found;
    private final Map<Channel, List<Action.Lookup>> triggers = new HashMap<>();
    private final Set<Span> sources = new HashSet<>();
    private long comparedFields;

    /** {@code found} is given the trigger's {@code in} and then the waiting action. Allowed triggers are left out. */
    TriggerConflicts(
            Tree tree,
            Declarations declarations,
            Predicate<Span> allowed,
            BiConsumer<Action.Lookup, Action.Lookup> found) {
        this.allowed = allowed;
        this.tree = tree;
        this.declarations = declarations;
        this.found = found;
    }

    void search() {
        for (Sequence process : tree.processes()) {
            process.leadingIn().ifPresent(source -> {
                if (!allowed.test(source.span())) {
                    triggers.computeIfAbsent(Channel.of(source), unused -> new ArrayList<>())
                            .add(source);
                }
                sources.add(source.span());
            });
        }
        tree.procs().forEach(proc -> proc.body().forEachAction(this::visit));
        tree.processes().forEach(process -> process.forEachAction(this::visit));
    }

    private void visit(Action action) {
        if (action instanceof Action.Eval eval) {
            eval.body().forEachAction(this::visit);
        } else if (action instanceof Action.Lookup waiter
                && waiter.verb().waits()
                && !sources.contains(waiter.span())) {
            for (Action.Lookup trigger : triggers.getOrDefault(Channel.of(waiter), List.of())) {
                comparedFields += waiter.template().size();
                if (comparedFields > MAX_COMPARED_FIELDS) {
                    return;
                } else if (overlap(trigger.template(), waiter.template())) {
                    found.accept(trigger, waiter);
                    return;
                }
            }
        }
    }

    private boolean overlap(List<Field> one, List<Field> other) {
        return IntStream.range(0, one.size()).allMatch(i -> overlap(one.get(i), other.get(i)));
    }

    private boolean overlap(Field one, Field other) {
        Value oneValue = constant(one);
        Value otherValue = constant(other);
        if (oneValue != null) {
            return otherValue == null ? other.rule().admits(oneValue) : oneValue.equals(otherValue);
        } else if (otherValue != null) {
            return one.rule().admits(otherValue);
        }
        return isUntyped(one.rule()) || isUntyped(other.rule()) || widened(one.rule()) == widened(other.rule());
    }

    private @Nullable Value constant(Field field) {
        if (field instanceof Field.Actual actual) {
            if (actual.value() instanceof Expr.Literal literal) {
                return literal.value();
            } else if (actual.value() instanceof Expr.Reference reference
                    && declarations.kindOf(reference.name()) != null) {
                return new Value.Str(reference.name().text());
            }
        }
        return null;
    }

    private static boolean isUntyped(FieldRule rule) {
        return rule == FieldRule.ANY || rule == FieldRule.ACTUAL;
    }

    private static FieldRule widened(FieldRule rule) {
        return rule == FieldRule.INT ? FieldRule.NUMBER : rule;
    }
}
