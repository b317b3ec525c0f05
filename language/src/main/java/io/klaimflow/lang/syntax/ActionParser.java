package io.klaimflow.lang.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The rules for actions. A word that is not reserved begins one only where no call could stand. */
final class ActionParser {
    static final Set<String> RESERVED_WORDS = Set.of(
            "out", "in", "read", "inall", "readall", "let", "each", "eval", "newloc", "sleep", "atomic", "for", "try");

    private static final String TRY = "try { process } catch(name) { process }";
    private static final String SELECT = "select { in(...)@space. process } or { sleep(duration). process }";

    private final Tokens tokens;
    private final ExpressionParser expressions;
    private final ProcessParser processes;
    private final Set<String> procs;

    /** @param procs the names of the program's procs, each of which hides an action that has no reserved word */
    ActionParser(Tokens tokens, ExpressionParser expressions, ProcessParser processes, Set<String> procs) {
        this.tokens = tokens;
        this.expressions = expressions;
        this.processes = processes;
        this.procs = procs;
    }

    boolean atAction() {
        String word = tokens.peek().text();
        return switch (word) {
            case "{" -> true;
            case "select" -> tokens.peek(1).is("{");
            case "fail" -> tokens.peek(1).is("(") && !procs.contains(word);
            case "update", "delete" -> tokens.peek(1).is("(") && (!procs.contains(word) || tokens.atLocatedForm());
            default -> RESERVED_WORDS.contains(word);
        };
    }

    Action action() {
        return switch (tokens.peek().text()) {
            case "out" -> out();
            case "update" -> update();
            case "let" -> binding("let(name = value)", Action.Let::new);
            case "each" -> atBinding() ? binding("each(name = list)", Action.Each::new) : lookup();
            case "for" -> atBinding() ? binding("for(name = list) { process }", this::loop) : loopOverMatches();
            case "eval" -> eval();
            case "newloc" -> newloc();
            case "sleep" -> unary("sleep(duration)", Action.Sleep::new);
            case "fail" -> unary("fail(reason)", Action.Fail::new);
            case "atomic" -> atomic();
            case "try" -> attempt();
            case "select" -> select();
            case "{" -> new Action.Block(body("{ process }"));
            default -> lookup();
        };
    }

    /** What is neither form gets the message about the commoner one. */
    private boolean atBinding() {
        return tokens.peek(3).is("=") || !(tokens.peek(2).is("!") || tokens.atLocatedForm());
    }

    private Action out() {
        String form = "out(value, ...)@space";
        Span start = opening(form);
        return new Action.Out(tokens.separated(expressions::expr, ")", form), place(form), tokens.since(start));
    }

    Action.Update update() {
        String form = "update(value, ...)@table";
        Span start = opening(form);
        Action.Update update =
                new Action.Update(tokens.separated(this::newValue, ")", form), place(form), tokens.since(start));
        if (tokens.at("where")) {
            throw tokens.expected(
                    "the end of the `update`, which goes by the key",
                    "to change many rows, loop over them: `each(...)@table where(test). update(...)@table`");
        }
        return update;
    }

    private Expr newValue() {
        if (tokens.at("_")) {
            throw tokens.expected(
                    "a value for each column",
                    "to leave a column alone, declare a second locality on this table that does not list it");
        }
        return expressions.expr();
    }

    /** No name can follow a place, so the words of the clauses need not be reserved. */
    Action.Lookup lookup() {
        Token verb = tokens.take();
        List<Field> template = expressions.template();
        Name place = place(verb.text() + "(field, ...)@space");
        Action.Clause where = where();
        Action.Clause by =
                clause("by", "in(field, ...)@space by(key)", "a key of several parts is a list: `by([a, b])`");
        return new Action.Lookup(
                Verb.spelled(verb.text()),
                template,
                place,
                where == null ? where() : where,
                by,
                tokens.since(verb.span()));
    }

    private Action.@Nullable Clause where() {
        return clause("where", "read(field, ...)@space where(test)", "join several tests with `and`");
    }

    private Action.@Nullable Clause clause(String word, String form, String commaHint) {
        if (!tokens.at(word)) {
            return null;
        }
        Span start = opening(form);
        Expr value = expressions.expr();
        if (tokens.at(",")) {
            throw tokens.expected("`)`", commaHint);
        }
        tokens.expect(")", form);
        return new Action.Clause(value, start);
    }

    private Action binding(String form, Binder binder) {
        Span start = opening(form);
        Name name = tokens.name(form);
        tokens.expect("=", form);
        Expr value = expressions.expr();
        tokens.expect(")", form);
        return binder.action(name, value, tokens.since(start));
    }

    private Action loop(Name name, Expr list, Span header) {
        return new Action.For(name, list, body("for(name = list) { process }"), header);
    }

    private Action loopOverMatches() {
        return new Action.ForMatches(lookup(), body("for(field, ...)@space { process }"));
    }

    private Action eval() {
        String form = "eval(process)@space";
        Span start = tokens.take().span();
        return new Action.Eval(
                tokens.nested(() -> processes.enclosed("(", ")", form)), place(form), tokens.since(start));
    }

    private Action newloc() {
        String form = "newloc(name)";
        Span start = opening(form);
        Name name = tokens.name(form);
        if (tokens.at(":")) {
            throw new SyntaxError(
                    start, "a locality cannot be declared inside a process", ProcessParser.DECLARATIONS_FIRST);
        }
        tokens.expect(")", form);
        return new Action.NewLoc(name, tokens.since(start));
    }

    private Action unary(String form, BiFunction<Expr, Span, Action> action) {
        Span start = opening(form);
        Expr operand = expressions.expr();
        tokens.expect(")", form);
        return action.apply(operand, tokens.since(start));
    }

    private Action atomic() {
        Span word = tokens.take().span();
        return new Action.Atomic(body("atomic { process }").process(), word);
    }

    private Action select() {
        Span word = tokens.take().span();
        List<Body> branches = new ArrayList<>(List.of(body(SELECT)));
        tokens.expect("or", SELECT);
        do {
            branches.add(body(SELECT));
        } while (tokens.accept("or"));
        return new Action.Select(List.copyOf(branches), word);
    }

    private Action attempt() {
        Span word = tokens.take().span();
        Body body = body(TRY);
        Action.Lookup until = tokens.accept("until") ? until() : null;
        Expr within = tokens.accept("within") ? expressions.expr() : null;
        if (tokens.at("until")) {
            throw tokens.expected("`catch`", "a `try` has one `until`, before any `within`; for two, nest the `try`s");
        }
        tokens.expect("catch", TRY);
        tokens.expect("(", TRY);
        Name error = tokens.name(TRY);
        tokens.expect(")", TRY);
        return new Action.Try(body, until, within, error, body(TRY), word);
    }

    private Action.Lookup until() {
        if (!tokens.at("in") && !tokens.at("read")) {
            throw tokens.expected("`in` or `read`", tokens.formHint("until in(field, ...)@space"));
        }
        return lookup();
    }

    private Body body(String form) {
        Span brace = tokens.peek().span();
        Sequence process = tokens.nested(() -> processes.enclosed("{", "}", form));
        return new Body(process, brace.start(), tokens.since(brace).end() - 1);
    }

    private Name place(String form) {
        tokens.expect("@", form);
        return tokens.at(Name.SELF) ? tokens.take().asName() : tokens.name(form);
    }

    /** Takes an action's word and its parenthesis, and gives the place of the word. */
    private Span opening(String form) {
        Span word = tokens.take().span();
        tokens.expect("(", form);
        return word;
    }

    private interface Binder {
        Action action(Name name, Expr value, Span span);
    }
}
