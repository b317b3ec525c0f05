package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Fun;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Term;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the names that a secret goes by in a program, by following it back from the field of a request: through objects, bindings,
 * parameters and the fields of tuples. It goes by names alone, so it errs towards finding too many.
 */
public final class SecretNames {
    private final Program program;

    /** Of variables and of objects' fields. Those with a space stand for a fun's parameter, or for a field of a locality's tuples. */
    private final Set<String> names;

    private final Set<Fun> visited = new HashSet<>();

    private SecretNames(Program program, Set<String> fields) {
        this.program = program;
        this.names = new HashSet<>(fields);
    }

    static Set<String> of(Program program, Set<String> fields) {
        SecretNames found = new SecretNames(program, fields);
        for (int known = 0; known < found.names.size(); ) {
            known = found.names.size();
            found.visited.clear();
            program.steps().forEach(found::visit);
        }
        return Set.copyOf(found.names);
    }

    private void visit(Step step) {
        Map<Integer, String> variables = variables(step);
        Op op = step.op();
        if (op instanceof Op.Lookup lookup) {
            lookup.template().formals().forEach(formal -> {
                variables.put(formal.slot(), formal.name());
                List<String> both = List.of(
                        formal.name(),
                        field(
                                lookup.place(),
                                formal.field(),
                                lookup.template().shape().rules().size()));
                if (!Collections.disjoint(names, both)) {
                    names.addAll(both);
                }
            });
        }
        Context context = new Context(variables, List.of());
        op.expressions().forEach(expression -> visit(expression.term(), context));
        if (op instanceof Op.Out || op instanceof Op.Update) {
            List<Expression> fields = op.expressions();
            for (int i = 0; i < fields.size(); i++) {
                flow(fields.get(i).term(), field(((Op.Located) op).place(), i, fields.size()), context);
            }
        } else if (op instanceof Compute.Let let) {
            bind(let.value(), let.slot(), let.next(), context);
        } else if (op instanceof Compute.For loop) {
            bind(loop.list(), loop.loop().variable(), loop.body(), context);
        } else if (op instanceof Op.Each each) {
            bind(each.list(), each.slot(), each.next(), context);
        } else if (op instanceof Op.Call call) {
            program.procs().stream()
                    .filter(proc -> proc.name().equals(call.name()))
                    .forEach(proc -> {
                        for (int i = 0; i < call.arguments().size(); i++) {
                            bind(call.arguments().get(i), proc.slots().get(i), proc.entry(), context);
                        }
                    });
        }
    }

    private static Map<Integer, String> variables(Step step) {
        Map<Integer, String> variables = new HashMap<>();
        for (Scope.Binding binding : step.scope().bindings()) {
            variables.put(binding.slot(), binding.name());
        }
        return variables;
    }

    /** The name that stands for a field of a locality's tuples. */
    public static String field(Place place, int index, int arity) {
        return place.name() + " " + index + "/" + arity;
    }

    /** @param next the step in whose scope the slot has its name */
    private void bind(Expression value, int slot, int next, Context context) {
        if (next != Step.END) {
            flow(value.term(), variables(program.steps().get(next)).getOrDefault(slot, ""), context);
        }
    }

    private void visit(Term term, Context context) {
        List<Term> operands = term.operands();
        if (term instanceof Term.Comprehension loop) {
            visit(loop.list(), context);
            visit(loop.value(), context.with(context.sources(loop.list())));
            return;
        } else if (term instanceof Term.ObjectOf) {
            for (int i = 0; i < operands.size(); i += 2) {
                if (operands.get(i) instanceof Term.Constant key && key.value() instanceof Value.Str name) {
                    flow(operands.get(i + 1), name.value(), context);
                }
            }
        } else if (term instanceof Term.Call call) {
            Context inside = new Context(Map.of(), List.of());
            for (int i = 0; i < operands.size(); i++) {
                String parameter = call.fun().name() + " " + i;
                flow(operands.get(i), parameter, context);
                inside = inside.with(Set.of(parameter));
            }
            if (visited.add(call.fun())) {
                visit(call.fun().term(), inside);
            }
        }
        operands.forEach(operand -> visit(operand, context));
    }

    private void flow(Term from, String to, Context context) {
        if (names.contains(to)) {
            names.addAll(context.sources(from));
        }
    }

    /** @param locals the names that each {@link Term.Local} stands for, the nearest last */
    private record Context(Map<Integer, String> variables, List<Set<String>> locals) {
        Context with(Set<String> local) {
            List<Set<String>> more = new ArrayList<>(locals);
            more.add(local);
            return new Context(variables, more);
        }

        /** The names of what the term's value is made of. */
        Set<String> sources(Term term) {
            if (term instanceof Term.Variable variable) {
                return variables.containsKey(variable.slot()) ? Set.of(variables.get(variable.slot())) : Set.of();
            } else if (term instanceof Term.Local local) {
                return locals.get(locals.size() - 1 - local.distance());
            } else if (term instanceof Term.Comprehension loop) {
                return with(sources(loop.list())).sources(loop.value());
            } else if (term instanceof Term.Path path) {
                for (int i = path.operands().size() - 1; i > 0; i--) {
                    if (path.operands().get(i) instanceof Term.Constant key && key.value() instanceof Value.Str name) {
                        return Set.of(name.value());
                    }
                }
                return sources(path.operands().get(0));
            }
            List<Term> operands = term.operands();
            int tests = term instanceof Term.Choice choice ? choice.tests().size() : 0;
            return operands.stream()
                    .skip(tests)
                    .flatMap(operand -> sources(operand).stream())
                    .collect(Collectors.toSet());
        }
    }
}
