package io.klaimflow.lang.check;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Expr;
import io.klaimflow.lang.syntax.Field;
import io.klaimflow.lang.syntax.Name;
import io.klaimflow.lang.syntax.Sequence;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.value.FieldRule;
import java.util.ArrayList;
import java.util.List;

/** Gives each trigger on {@code changes} that has no {@code by} the key columns as one. */
public final class ImplicitKeys {
    private ImplicitKeys() {}

    public static Tree add(Tree tree, Declarations declarations) {
        List<Sequence> processes = tree.processes().stream()
                .map(process -> keyed(process, declarations))
                .toList();
        return new Tree(tree.localities(), tree.procs(), tree.funs(), processes, tree.tests(), tree.allowedLines());
    }

    private static Sequence keyed(Sequence process, Declarations declarations) {
        Action.Lookup source = process.leadingIn().orElse(null);
        if (source == null
                || source.by() != null
                || !(declarations.kindOf(source.place()) instanceof Locality.Changes changes)
                || changes.keys().isEmpty()
                || source.template().size() != changes.fields().size()) {
            return process;
        }
        List<Field> template = new ArrayList<>(source.template());
        List<Expr> parts = new ArrayList<>();
        for (String key : changes.keys()) {
            int field = 1 + changes.columns().indexOf(key);
            if (template.get(field) instanceof Field.Wildcard) {
                // The space hides the name from programs.
                template.set(field, new Field.Formal(new Name("key " + key, source.span()), FieldRule.ANY));
            }
            parts.add(
                    template.get(field) instanceof Field.Formal formal
                            ? new Expr.Reference(formal.name())
                            : ((Field.Actual) template.get(field)).value());
        }
        Action.Clause by = new Action.Clause(parts.size() == 1 ? parts.get(0) : new Expr.ListOf(parts), source.span());
        List<Action> actions = new ArrayList<>(process.actions());
        actions.set(0, new Action.Lookup(source.verb(), template, source.place(), source.where(), by, source.span()));
        return new Sequence(actions, process.ending());
    }
}
