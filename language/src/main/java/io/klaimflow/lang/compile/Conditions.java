package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Condition;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Operator;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.code.Term;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the comparisons in a {@code where} that a database could make. */
final class Conditions {
    private static final Map<Operator, Operator> MIRRORED = Map.of(
            Operator.LESS, Operator.GREATER,
            Operator.GREATER, Operator.LESS,
            Operator.AT_MOST, Operator.AT_LEAST,
            Operator.AT_LEAST, Operator.AT_MOST);

    private Conditions() {}

    static Condition of(Expression test, Template template) {
        Map<Integer, Integer> fieldsBySlot = template.formals().stream()
                .collect(Collectors.toMap(Template.Formal::slot, Template.Formal::field, Math::min));
        return new Condition(
                test,
                conjuncts(test.term())
                        .map(term -> comparison(term, fieldsBySlot))
                        .takeWhile(Optional::isPresent)
                        .map(Optional::orElseThrow)
                        .toList());
    }

    private static Stream<Term> conjuncts(Term term) {
        return term instanceof Term.Chain chain && chain.operators().get(0) == Operator.AND
                ? chain.operands().stream().flatMap(Conditions::conjuncts)
                : Stream.of(term);
    }

    private static Optional<Condition.Comparison> comparison(Term term, Map<Integer, Integer> fieldsBySlot) {
        if (!(term instanceof Term.Chain chain)
                || chain.operators().size() != 1
                || chain.operators().get(0).level() != Operator.Level.COMPARISON) {
            return Optional.empty();
        }
        Operator operator = chain.operators().get(0);
        Term left = chain.operands().get(0);
        Term right = chain.operands().get(1);
        return comparison(left, operator, right, fieldsBySlot)
                .or(() -> comparison(right, MIRRORED.getOrDefault(operator, operator), left, fieldsBySlot));
    }

    private static Optional<Condition.Comparison> comparison(
            Term column, Operator operator, Term other, Map<Integer, Integer> fieldsBySlot) {
        Integer field = column instanceof Term.Variable variable ? fieldsBySlot.get(variable.slot()) : null;
        Expression value = new Expression(other, Evaluators.of(other));
        return field == null || value.reads().anyMatch(fieldsBySlot::containsKey)
                ? Optional.empty()
                : Optional.of(new Condition.Comparison(field, operator, value));
    }
}
