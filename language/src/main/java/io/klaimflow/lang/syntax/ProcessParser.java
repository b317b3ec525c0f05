package io.klaimflow.lang.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The rules for processes: sequences, and what they end in. */
final class ProcessParser {
    private static final Set<String> SIMPLE_ACTION_WORDS =
            Set.of("out", "in", "read", "inall", "readall", "let", "each", "sleep");
    private static final Set<String> FOLLOWS_SEQUENCE = Set.of("|", ")", "}", "else", "");
    private static final String IF = "if test then process else process";
    static final String DECLARATIONS_FIRST = "declarations stand at the top, before the first process";

    private final Tokens tokens;
    private final ExpressionParser expressions;
    private final ActionParser actionParser;

    /** @param procs the names of the program's procs, each of which hides an action that has no reserved word */
    ProcessParser(Tokens tokens, Set<String> procs) {

        this.tokens = tokens;
        this.expressions = new ExpressionParser(tokens);
        this.actionParser = new ActionParser(tokens, expressions, this, procs);
    }

    /** A process and the symbol that closes it, which for the end of the text is "". */
    Sequence processUntil(String close) {
        Sequence first = sequence();
        Span bar = tokens.peek().span();
        List<Sequence> operands = new ArrayList<>(List.of(first));
        while (tokens.accept("|")) {
            operands.add(sequence());
        }
        if (!tokens.accept(close)) {
            throw unfinished(close);
        }
        return operands.size() == 1 ? first : new Sequence(List.of(), new Ending.Parallel(operands, bar));
    }

    private SyntaxError unfinished(String close) {
        String hint;
        if (tokens.at(".")) {
            hint =
                    "nothing follows `Nil`, a call or a process in parentheses; to go on afterwards, use a block: `{ ... }. next`";
        } else if (tokens.at("else")) {
            hint = "no `if` is open here; a `|` in a branch needs parentheses: `then (P | Q) else R`";
        } else if (tokens.at("proc") || tokens.at("fun")) {
            hint = DECLARATIONS_FIRST;
        } else if (FOLLOWS_SEQUENCE.contains(tokens.peek().text())) {
            hint = close.isEmpty() ? "it closes nothing" : "a bracket before this place is still open";
        } else {
            hint = "put `|` between processes that run side by side";
        }
        return tokens.expected(close.isEmpty() ? "the end of the program" : "`" + close + "`", hint);
    }

    private Sequence sequence() {
        List<Action> actions = new ArrayList<>();
        Sequence rest = null;
        while (rest == null) {
            if (actionParser.atAction()) {
                actions.add(actionParser.action());
                rest = continues() ? null : Sequence.NIL;
            } else {
                rest = ending();
            }
        }
        actions.addAll(rest.actions());
        return new Sequence(List.copyOf(actions), rest.ending());
    }

    /** Parses an action that holds no process, or the test of an {@code if}, should one begin here. Else it skips a token. */
    void fragment() {
        if (tokens.at("if")) {
            test(tokens.take().span());
        } else if (SIMPLE_ACTION_WORDS.contains(tokens.peek().text())
                && tokens.peek(1).is("(")) {
            actionParser.action();
        } else {
            tokens.take();
        }
    }

    /** Takes the dot after an action, and tells whether a sequence follows it. */
    private boolean continues() {
        boolean dotted = tokens.accept(".");
        if (FOLLOWS_SEQUENCE.contains(tokens.peek().text())) {
            return false;
        } else if (!dotted) {
            throw tokens.expected(
                    "`.` after the action",
                    tokens.at("within")
                            ? "a deadline makes a test: `if in(...)@space within 5s then ... else ...`"
                            : "put `.` between actions that follow each other, and `|` between processes");
        }
        return true;
    }

    private Sequence ending() {
        Token first = tokens.peek();
        if (tokens.accept("Nil") || tokens.accept("nil")) {
            return Sequence.NIL;
        } else if (tokens.at("if")) {
            return new Sequence(List.of(), tokens.nested(this::conditional));
        } else if (tokens.at("(")) {
            return tokens.nested(() -> enclosed("(", ")", "(process)"));
        } else if (first.isName() && tokens.peek(1).is("(")) {
            return new Sequence(List.of(), call());
        }
        String hint =
                switch (first.text()) {
                    case "inp", "readp" -> "a probe is a test: `if " + first.text() + "(...)@space then ... else ...`";
                    case "proc", "fun" -> DECLARATIONS_FIRST;
                    case "", "}", ")", "|", "else" -> "write `Nil` for a process that does nothing";
                    default -> actionHint(first.text());
                };
        throw tokens.expected("a process", hint);
    }

    private static String actionHint(String written) {
        return Spelling.hint(
                written,
                Stream.concat(ActionParser.RESERVED_WORDS.stream(), Stream.of("select", "update", "delete"))
                        .toList(),
                "a process begins with an action such as `in` or `out`, with `if`, or with a call");
    }

    private Ending call() {
        Name proc = tokens.take().asName();
        // A formal among the arguments or a place after them shows that an action was meant.
        if (!tokens.peek(1).is("!")) {
            List<Expr> arguments = expressions.arguments();
            if (!tokens.at("@")) {
                return new Ending.Call(proc, arguments, tokens.since(proc.span()));
            }
        }
        throw new SyntaxError(proc.span(), "there is no action " + proc.quoted(), actionHint(proc.text()));
    }

    private Ending conditional() {
        List<Ending.Arm> arms = new ArrayList<>();
        do {
            Ending.Guard test = test(tokens.take().span());
            tokens.expect("then", IF);
            arms.add(new Ending.Arm(test, sequence()));
            if (!tokens.accept("else")) {
                return new Ending.If(arms, Sequence.NIL);
            }
        } while (tokens.at("if"));
        return new Ending.If(arms, sequence());
    }

    private Ending.Guard test(Span ifWord) {
        if (tokens.at("inp") || tokens.at("readp")) {
            Action.Lookup probe = actionParser.lookup();
            return new Ending.Match(probe, null, probe.span());
        } else if (tokens.at("in") || tokens.at("read")) {
            Action.Lookup wait = actionParser.lookup();
            if (!tokens.accept("within")) {
                throw tokens.expected(
                        "`within`",
                        "give it a deadline, as in `within 5s`, or test without waiting: `"
                                + wait.verb().word() + "p`");
            }
            return new Ending.Match(wait, expressions.expr(), tokens.since(wait.span()));
        } else if (tokens.at("update") && tokens.atLocatedForm()) {
            return new Ending.Updated(actionParser.update());
        }
        return new Ending.Condition(expressions.expr(), tokens.since(ifWord));
    }

    Action action() {
        return actionParser.action();
    }

    Sequence enclosed(String open, String close, String form) {
        tokens.expect(open, form);
        return processUntil(close);
    }
}
