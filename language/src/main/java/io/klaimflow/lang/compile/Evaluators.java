package io.klaimflow.lang.compile;

import static java.util.stream.Collectors.joining;

import io.klaimflow.lang.code.Evaluator;
import io.klaimflow.lang.code.FieldSelector;
import io.klaimflow.lang.code.Operator;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Term;
import io.klaimflow.lang.eval.Builtin;
import io.klaimflow.lang.eval.Concatenation;
import io.klaimflow.lang.eval.ListBuilder;
import io.klaimflow.lang.eval.Operators;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Operands;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Derives closures from terms. Chains are loops, so evaluation is no deeper than the text's nesting. */
final class Evaluators {
    private Evaluators() {}

    static Evaluator of(Term term) {
        if (term instanceof Term.Constant constant) {
            Value value = constant.value();
            return (frame, ambient) -> value;
        } else if (term instanceof Term.Variable variable) {
            return variable.slot() == Scope.SELF_SLOT ? self() : variable(variable.slot());
        } else if (term instanceof Term.Local local) {
            int distance = local.distance();
            return (frame, ambient) -> Objects.requireNonNull(frame[frame.length - 1 - distance]);
        } else if (term instanceof Term.Choice choice) {
            return choice(of(choice.tests()), of(choice.values()), of(choice.otherwise()));
        }
        List<Evaluator> operands = of(term.operands());
        if (term instanceof Term.ListOf) {
            return list(operands);
        } else if (term instanceof Term.ObjectOf) {
            return object(operands);
        } else if (term instanceof Term.Comprehension) {
            return comprehension(operands.get(0), operands.get(1), operands.get(2));
        } else if (term instanceof Term.Call call) {
            return call(call.fun().body(), operands);
        } else if (term instanceof Term.Apply apply) {
            return apply(Objects.requireNonNull(Builtin.named(apply.function())), operands);
        } else if (term instanceof Term.Chain chain) {
            return chain(chain.operators(), operands);
        } else if (term instanceof Term.Path path) {
            return path(operands.get(0), operands.subList(1, operands.size()), path.written());
        }
        return term instanceof Term.Not ? not(operands.get(0)) : negate(operands.get(0));
    }

    private static List<Evaluator> of(List<Term> terms) {
        List<Evaluator> evaluators = new ArrayList<>(terms.size());
        for (Term term : terms) {
            evaluators.add(of(term));
        }
        return List.copyOf(evaluators);
    }

    private static Evaluator variable(int slot) {
        return (frame, ambient) -> Objects.requireNonNull(frame[slot]);
    }

    /** A proc may be called outside any {@code eval}, which only shows at run time. */
    private static Evaluator self() {
        return (frame, ambient) -> {
            Value self = frame[Scope.SELF_SLOT];
            if (self == null) {
                throw new Failure("`self` has no value outside an `eval`");
            }
            return self;
        };
    }

    private static Evaluator list(List<Evaluator> items) {
        return (frame, ambient) -> {
            ListBuilder list = new ListBuilder();
            for (Evaluator item : items) {
                list.add(item.evaluate(frame, ambient));
            }
            return list.build();
        };
    }

    /** The element goes behind the slots, in a copy of the frame. */
    private static Evaluator comprehension(Evaluator source, Evaluator condition, Evaluator value) {
        return (frame, ambient) -> {
            @Nullable Value[] inner = Arrays.copyOf(frame, frame.length + 1);
            ListBuilder list = new ListBuilder();
            for (Value element : Operands.list(source.evaluate(frame, ambient), "for")) {
                ambient.countRound();
                inner[frame.length] = element;
                if (Operands.bool(condition.evaluate(inner, ambient), "where")) {
                    list.add(value.evaluate(inner, ambient));
                }
            }
            return list.build();
        };
    }

    private static Evaluator call(Evaluator body, List<Evaluator> arguments) {
        return (frame, ambient) -> {
            ambient.countRound();
            Value[] parameters = new Value[arguments.size()];
            for (int i = 0; i < parameters.length; i++) {
                parameters[i] = arguments.get(i).evaluate(frame, ambient);
            }
            return body.evaluate(parameters, ambient);
        };
    }

    /** Of two computed keys that are equal, the later wins. */
    private static Evaluator object(List<Evaluator> members) {
        return (frame, ambient) -> {
            Map<String, Value> fields = new HashMap<>();
            long weight = 0;
            long parts = 0;
            for (int i = 0; i < members.size(); i += 2) {
                String key = Operands.string(members.get(i).evaluate(frame, ambient), "{[key]: ...}");
                Value value = members.get(i + 1).evaluate(frame, ambient);
                weight += key.length() + value.weight();
                Limits.checkSize(weight);
                parts += value.parts();
                Limits.checkParts(parts);
                fields.put(key, value);
            }
            return Value.Obj.of(fields);
        };
    }

    private static Evaluator apply(Builtin function, List<Evaluator> arguments) {
        return (frame, ambient) -> {
            List<Value> values = new ArrayList<>(arguments.size());
            for (Evaluator argument : arguments) {
                values.add(argument.evaluate(frame, ambient));
            }
            return function.apply(values, ambient);
        };
    }

    private static Evaluator not(Evaluator operand) {
        return (frame, ambient) -> Value.Bool.of(!Operands.bool(operand.evaluate(frame, ambient), "not"));
    }

    private static Evaluator negate(Evaluator operand) {
        return (frame, ambient) -> Operators.negate(operand.evaluate(frame, ambient));
    }

    /** There is one operator fewer than there are operands, and all are of one level. */
    private static Evaluator chain(List<Operator> operators, List<Evaluator> operands) {
        Operator.Level level = operators.get(0).level();
        if (level == Operator.Level.OR || level == Operator.Level.AND) {
            return shortCircuit(operators.get(0), operands);
        }
        return (frame, ambient) -> {
            Value result = operands.get(0).evaluate(frame, ambient);
            if (level == Operator.Level.SUM && Concatenation.beginsWith(result)) {
                Concatenation joining = new Concatenation(result);
                for (int i = 0; i < operators.size(); i++) {
                    joining.add(operators.get(i), operands.get(i + 1).evaluate(frame, ambient));
                }
                return joining.result();
            }
            for (int i = 0; i < operators.size(); i++) {
                result = Operators.apply(
                        operators.get(i), result, operands.get(i + 1).evaluate(frame, ambient));
            }
            return result;
        };
    }

    private static Evaluator shortCircuit(Operator operator, List<Evaluator> operands) {
        boolean decisive = operator == Operator.OR;
        return (frame, ambient) -> {
            for (Evaluator operand : operands) {
                if (Operands.bool(operand.evaluate(frame, ambient), operator.symbol()) == decisive) {
                    return Value.Bool.of(decisive);
                }
            }
            return Value.Bool.of(!decisive);
        };
    }

    private static Evaluator path(Evaluator target, List<Evaluator> selectors, Map<Integer, FieldSelector> written) {
        @Nullable FieldSelector[] fields = new FieldSelector[selectors.size()];
        written.forEach((index, field) -> fields[index] = field);
        return (frame, ambient) -> {
            Value result = target.evaluate(frame, ambient);
            for (int i = 0; i < fields.length; i++) {
                FieldSelector field = fields[i];
                if (field != null && result instanceof Value.Obj object) {
                    Value found = object.fields().get(field.name());
                    ambient.selected(field, object, found != null);
                    result = found == null ? Value.NULL : found;
                } else {
                    result = Operators.select(result, selectors.get(i).evaluate(frame, ambient));
                }
            }
            return result;
        };
    }

    private static Evaluator choice(List<Evaluator> tests, List<Evaluator> values, Evaluator otherwise) {
        return (frame, ambient) -> {
            for (int i = 0; i < tests.size(); i++) {
                if (Operands.bool(tests.get(i).evaluate(frame, ambient), "if")) {
                    return values.get(i).evaluate(frame, ambient);
                }
            }
            return otherwise.evaluate(frame, ambient);
        };
    }
}
