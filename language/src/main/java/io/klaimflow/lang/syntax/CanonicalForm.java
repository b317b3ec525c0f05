package io.klaimflow.lang.syntax;

import io.klaimflow.lang.value.Json;

/**
 * A process's meaning as text, without layout, comments or needless parentheses. Ids are hashes of it, so it is part
 * of the storage format: if it changes, every process that has run once runs again.
 *
 * <p>It is postfix: each word follows its operands, and says how many there are where that can vary.
 */
public final class CanonicalForm {
    private final StringBuilder out = new StringBuilder();

    private CanonicalForm() {}

    public static String of(Sequence process) {
        CanonicalForm form = new CanonicalForm();
        form.sequence(process);
        return form.out.toString();
    }

    private void sequence(Sequence sequence) {
        sequence.actions().forEach(this::action);
        ending(sequence.ending());
        sequence.actions().forEach(action -> word("."));
    }

    private void ending(Ending ending) {
        if (ending instanceof Ending.Call call) {
            call.arguments().forEach(this::expr);
            word("call:" + call.proc().text() + "/" + call.arguments().size());
        } else if (ending instanceof Ending.Parallel parallel) {
            parallel.branches().forEach(this::sequence);
            word("|/" + parallel.branches().size());
        } else if (ending instanceof Ending.If choice) {
            for (Ending.Arm arm : choice.arms()) {
                test(arm.test());
                sequence(arm.then());
            }
            sequence(choice.otherwise());
            choice.arms().forEach(arm -> word("if"));
        } else {
            word("nil");
        }
    }

    private void test(Ending.Guard test) {
        if (test instanceof Ending.Condition condition) {
            expr(condition.value());
        } else if (test instanceof Ending.Match match) {
            action(match.lookup());
            if (match.within() != null) {
                applied("within", match.within());
            }
        } else if (test instanceof Ending.Updated updated) {
            action(updated.update());
        }
    }

    private void action(Action action) {
        action.blocks().forEach(this::sequence);
        if (action instanceof Action.Out write) {
            write.fields().forEach(this::expr);
            word("out/" + write.fields().size() + "@" + write.place().text());
        } else if (action instanceof Action.Lookup lookup) {
            lookup.template().forEach(this::field);
            word(lookup.verb().word() + "/" + lookup.template().size() + "@"
                    + lookup.place().text());
            if (lookup.where() != null) {
                applied("where", lookup.where().value());
            }
            if (lookup.by() != null) {
                applied("by", lookup.by().value());
            }
        } else if (action instanceof Action.Update update) {
            update.fields().forEach(this::expr);
            word("update/" + update.fields().size() + "@" + update.place().text());
        } else if (action instanceof Action.ForMatches loop) {
            action(loop.matches());
        } else if (action instanceof Action.Select select) {
            word("or/" + select.branches().size());
        } else if (action instanceof Action.Let let) {
            applied("let:" + let.name().text(), let.value());
        } else if (action instanceof Action.Each each) {
            applied("each:" + each.name().text(), each.list());
        } else if (action instanceof Action.For loop) {
            applied("for:" + loop.name().text(), loop.list());
        } else if (action instanceof Action.Sleep sleep) {
            applied("sleep", sleep.millis());
        } else if (action instanceof Action.Fail fail) {
            applied("fail", fail.reason());
        } else if (action instanceof Action.Eval eval) {
            sequence(eval.body());
            word("eval@" + eval.place().text());
        } else if (action instanceof Action.NewLoc fresh) {
            word("newloc:" + fresh.name().text());
        } else if (action instanceof Action.Try attempt) {
            if (attempt.until() != null) {
                action(attempt.until());
                word("until");
            }
            if (attempt.within() != null) {
                applied("deadline", attempt.within());
            }
            word("try:" + attempt.error().text());
        } else {
            word(action instanceof Action.Atomic ? "atomic" : "block");
        }
    }

    private void field(Field field) {
        if (field instanceof Field.Actual actual) {
            expr(actual.value());
        } else if (field instanceof Field.Formal formal) {
            word("!" + formal.name().text() + ":" + formal.rule().code());
        } else {
            word("_");
        }
    }

    private void expr(Expr expr) {
        if (expr instanceof Expr.Literal literal) {
            word(Json.write(literal.value()));
        } else if (expr instanceof Expr.Reference reference) {
            word("$" + reference.name().text());
        } else if (expr instanceof Expr.ListOf list) {
            list.items().forEach(this::expr);
            word("list/" + list.items().size());
        } else if (expr instanceof Expr.ObjectOf object) {
            for (Expr.Member member : object.members()) {
                expr(member.key());
                expr(member.value());
            }
            word("object/" + object.members().size());
        } else if (expr instanceof Expr.Comprehension list) {
            expr(list.list());
            if (list.condition() != null) {
                applied("where", list.condition());
            }
            applied("map:" + list.name().text(), list.value());
        } else if (expr instanceof Expr.Apply apply) {
            apply.arguments().forEach(this::expr);
            word("apply:" + apply.function().text() + "/" + apply.arguments().size());
        } else if (expr instanceof Expr.Not not) {
            applied("not", not.operand());
        } else if (expr instanceof Expr.Negate negate) {
            applied("negate", negate.operand());
        } else if (expr instanceof Expr.Chain chain) {
            expr(chain.first());
            chain.links().forEach(link -> applied(link.operator().symbol(), link.operand()));
        } else if (expr instanceof Expr.Path path) {
            expr(path.target());
            path.selectors().forEach(selector -> applied("select", selector));
        } else if (expr instanceof Expr.Choice choice) {
            for (Expr.Case option : choice.cases()) {
                expr(option.test());
                expr(option.value());
            }
            expr(choice.otherwise());
            choice.cases().forEach(option -> word("choose"));
        }
    }

    private void applied(String word, Expr lastOperand) {
        expr(lastOperand);
        word(word);
    }

    private void word(String word) {
        out.append(word).append(' ');
    }
}
