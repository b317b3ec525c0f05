package io.klaimflow.lang.syntax;

import io.klaimflow.lang.code.Operator;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The rules for expressions, loosest first, and for templates. */
final class ExpressionParser {
    private static final String CHOICE = "if test then value else value";
    private static final String TEMPLATE = "(value, !name, !name:type, _)";
    private static final String OBJECT = "{name: value, \"two words\": value}";
    private static final String COMPREHENSION = "[value for(name = list) where(test)]";

    static final Map<String, FieldRule> TYPES = Map.of(
            "string", FieldRule.STRING,
            "number", FieldRule.NUMBER,
            "int", FieldRule.INT,
            "bool", FieldRule.BOOL,
            "list", FieldRule.LIST,
            "object", FieldRule.OBJECT);
    private static final Map<String, Value> CONSTANTS =
            Map.of("true", Value.Bool.of(true), "false", Value.Bool.of(false), "null", Value.NULL);

    private final Tokens tokens;
    private final List<Name> calls = new ArrayList<>();

    ExpressionParser(Tokens tokens) {
        this.tokens = tokens;
    }

    /** The names of the functions that have been applied so far. */
    List<Name> calls() {
        return List.copyOf(calls);
    }

    List<Field> template() {
        tokens.expect("(", TEMPLATE);
        return tokens.separated(this::field, ")", TEMPLATE);
    }

    private Field field() {
        if (tokens.accept("_")) {
            return new Field.Wildcard();
        } else if (tokens.accept("!")) {
            return new Field.Formal(tokens.name(TEMPLATE), tokens.accept(":") ? type() : FieldRule.ANY);
        }
        return new Field.Actual(expr());
    }

    private FieldRule type() {
        String word = tokens.peek().text();
        FieldRule rule = TYPES.get(word);
        if (rule == null) {
            throw tokens.expected(
                    "a type",
                    Spelling.hint(word, TYPES.keySet(), "the types are string, number, int, bool, list and object"));
        }
        tokens.take();
        return rule;
    }

    Expr expr() {
        Expr expr = tokens.at("if") ? tokens.nested(this::choice) : disjunction();
        if (tokens.at("=")) {
            throw new SyntaxError(tokens.peek().span(), "`=` does not compare", "write `==`");
        }
        return expr;
    }

    private Expr choice() {
        List<Expr.Case> cases = new ArrayList<>();
        while (tokens.accept("if")) {
            Expr test = expr();
            tokens.expect("then", CHOICE);
            cases.add(new Expr.Case(test, expr()));
            tokens.expect("else", CHOICE);
        }
        return new Expr.Choice(cases, expr());
    }

    private Expr disjunction() {
        return chain(Operator.Level.OR, this::conjunction);
    }

    private Expr conjunction() {
        return chain(Operator.Level.AND, this::negation);
    }

    private Expr negation() {
        return tokens.accept("not") ? new Expr.Not(tokens.nested(this::negation)) : comparison();
    }

    private Expr comparison() {
        return chain(Operator.Level.COMPARISON, this::sum);
    }

    private Expr sum() {
        return chain(Operator.Level.SUM, this::product);
    }

    private Expr product() {
        return chain(Operator.Level.PRODUCT, this::unary);
    }

    private Expr chain(Operator.Level level, Supplier<Expr> operand) {
        Expr first = operand.get();
        List<Expr.Link> links = new ArrayList<>();
        while (true) {
            Operator operator = Operator.spelled(tokens.peek().text());
            if (operator == null || operator.level() != level) {
                return links.isEmpty() ? first : new Expr.Chain(level, first, List.copyOf(links));
            }
            Span span = tokens.take().span();
            boolean orders =
                    level == Operator.Level.COMPARISON && operator != Operator.EQUAL && operator != Operator.NOT_EQUAL;
            if (orders && !links.isEmpty()) {
                throw new SyntaxError(span, "the result of a comparison has no order", "write `a < b and b < c`");
            }
            links.add(new Expr.Link(operator, operand.get()));
        }
    }

    private Expr unary() {
        if (!tokens.accept("-")) {
            return path();
        }
        Expr operand = tokens.nested(this::unary);
        return operand instanceof Expr.Literal literal && literal.value() instanceof Value.Num number
                ? new Expr.Literal(new Value.Num(number.value().negate()))
                : new Expr.Negate(operand);
    }

    private Expr path() {
        Expr target = primary();
        List<Expr> selectors = new ArrayList<>();
        List<Integer> positions = new ArrayList<>();
        while (tokens.at(".") || tokens.at("[")) {
            positions.add(tokens.peek().span().start());
            selectors.add(tokens.at(".") ? fieldName() : tokens.nested(() -> enclosed("]", "list[index]")));
        }
        return selectors.isEmpty() ? target : new Expr.Path(target, List.copyOf(selectors), List.copyOf(positions));
    }

    private Expr fieldName() {
        tokens.take();
        if (!tokens.at(Token.Kind.WORD)) {
            throw tokens.expected("the name of a field", "write `a.field`, `a[\"any text\"]` or `a[0]`");
        }
        return new Expr.Literal(new Value.Str(tokens.take().text()));
    }

    private Expr primary() {
        Token token = tokens.peek();
        Value constant = CONSTANTS.get(token.text());
        if (constant != null) {
            tokens.take();
            return new Expr.Literal(constant);
        } else if (tokens.at(Token.Kind.NUMBER) || tokens.at(Token.Kind.DURATION) || tokens.at(Token.Kind.STRING)) {
            return new Expr.Literal(tokens.take().value());
        } else if (token.isName() && tokens.peek(1).is("(")) {
            calls.add(token.asName());
            return tokens.nested(() -> new Expr.Apply(tokens.take().asName(), arguments()));
        } else if (token.isName() || token.is(Name.SELF)) {
            return new Expr.Reference(tokens.take().asName());
        }
        return switch (token.text()) {
            case "(" -> tokens.nested(() -> enclosed(")", "(value)"));
            case "[" -> tokens.nested(this::list);
            case "{" -> tokens.nested(this::object);
            default -> throw tokens.expected("a value", valueHint(token));
        };
    }

    private static String valueHint(Token found) {
        return switch (found.text()) {
            case "if", "not" -> "put this " + found.describe() + " in parentheses";
            case "!" -> "`!name` binds only in a template; to negate, write `not`";
            case "_" -> "`_` stands only in a template";
            case "inp", "readp" -> "a probe is the whole test of an `if`: `if inp(...)@space then ... else ...`";
            case "Nil", "nil" -> "the empty value is `null`";
            default ->
                found.kind() == Token.Kind.WORD
                        ? found.describe() + " is reserved, so it names no variable"
                        : "write a number, a \"string\", a name, a [list] or an {object: 1} here";
        };
    }

    List<Expr> arguments() {
        tokens.expect("(", "name(value, ...)");
        return tokens.separatedOrNone(this::expr, ")", "name(value, ...)");
    }

    private Expr enclosed(String close, String form) {
        tokens.take();
        Expr inner = expr();
        tokens.expect(close, form);
        return inner;
    }

    private Expr list() {
        tokens.take();
        if (tokens.accept("]")) {
            return new Expr.ListOf(List.of());
        }
        Expr first = expr();
        return tokens.accept("for")
                ? comprehension(first)
                : new Expr.ListOf(tokens.separatedAfter(first, this::expr, "]", "[value, ...]"));
    }

    private Expr comprehension(Expr value) {
        tokens.expect("(", COMPREHENSION);
        Name name = tokens.name(COMPREHENSION);
        tokens.expect("=", COMPREHENSION);
        Expr list = expr();
        tokens.expect(")", COMPREHENSION);
        Expr condition = null;
        if (tokens.accept("where")) {
            tokens.expect("(", COMPREHENSION);
            condition = expr();
            tokens.expect(")", COMPREHENSION);
        }
        tokens.expect("]", COMPREHENSION);
        return new Expr.Comprehension(value, name, list, condition);
    }

    private Expr object() {
        tokens.take();
        Set<String> keys = new HashSet<>();
        return new Expr.ObjectOf(tokens.separatedOrNone(() -> member(keys), "}", OBJECT));
    }

    private Expr.Member member(Set<String> keys) {
        Expr key = tokens.at("[") ? enclosed("]", "{[key]: value}") : writtenKey(keys);
        tokens.expect(":", OBJECT);
        return new Expr.Member(key, expr());
    }

    private Expr writtenKey(Set<String> keys) {
        if (!tokens.at(Token.Kind.WORD) && !tokens.at(Token.Kind.STRING)) {
            throw tokens.expected("a key", tokens.formHint(OBJECT));
        }
        Token token = tokens.take();
        String key = token.value() instanceof Value.Str text ? text.value() : token.text();
        if (!keys.add(key)) {
            throw new SyntaxError(
                    token.span(), "this object has the key " + Report.quote(key) + " twice", "remove one of them");
        }
        return new Expr.Literal(new Value.Str(key));
    }
}
