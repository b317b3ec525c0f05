package io.klaimflow.lang.syntax;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Schedule;
import io.klaimflow.lang.code.SourcePart;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rules for a program and its declarations. Each entry point throws a {@link SyntaxError} at the first fault. */
public final class Parser {
    private static final String NEWLOC = "newloc(name : sql).";
    private static final String PROC = "proc Name(parameter, ...) { process }";
    private static final String FUN = "fun name(parameter, ...) { value }";
    private static final String CLOCK = "clock(\"0 2 * * *\", \"Europe/Copenhagen\")";
    private static final String TEST = "test \"what it shows\" { process }";
    static final List<String> KINDS =
            List.of("sql", "table", "queue", "changes", "service", "webhook", "kafka", "clock");

    /** What a file may hold beside declarations. */
    private enum Role {
        PROGRAM,
        IMPORTED,
        TESTS
    }

    private final Lexer lexer;
    private Tokens tokens;

    private Parser(String text) {
        if (text.length() > Limits.MAX_PROGRAM_BYTES
                || text.getBytes(StandardCharsets.UTF_8).length > Limits.MAX_PROGRAM_BYTES) {
            throw new SyntaxError(
                    new Span(0, 0),
                    "the text is larger than the limit of 1 MiB",
                    "keep data in spaces, with `klaim put`, and not in the program");
        }
        this.lexer = new Lexer(text, 0, text.length());
        this.tokens = new Tokens(lexer);
    }

    public static Tree program(SourceText source) {
        List<Tree> files = new Parser(source.text()).files(source, source.parts(), Role.PROGRAM, source.parts());
        return Tree.withImports(files.get(0), files.subList(1, files.size()));
    }

    /** A tree for each part of a text that has a test file, then a program with its imports, and then those of the test file. */
    public static List<Tree> tests(SourceText source, int firstImportOfTests) {
        Parser parser = new Parser(source.text());
        List<SourcePart> all = source.parts();
        List<SourcePart> program = all.subList(1, firstImportOfTests);
        List<Tree> files = parser.files(source, all.subList(0, 1), Role.TESTS, all);
        files.addAll(parser.files(source, program, Role.PROGRAM, program));
        files.addAll(parser.files(source, all.subList(firstImportOfTests, all.size()), Role.IMPORTED, all));
        return files;
    }

    /** @param visible the parts whose procs these can call */
    private List<Tree> files(SourceText source, List<SourcePart> parts, Role ofFirst, List<SourcePart> visible) {
        Set<String> procNames = procNames(source, visible);
        List<Tree> files = new ArrayList<>();
        for (SourcePart part : parts) {
            files.add(file(source, part, files.isEmpty() ? ofFirst : Role.IMPORTED, procNames));
        }
        return files;
    }

    /**
     * The first error of a program, and those that are errors whatever was meant there: each later action and test is parsed by
     * itself, since how they fit together could only be guessed.
     */
    public static List<UnplacedDiagnostic> errors(SourceText source, SyntaxError first) {
        Report report = new Report();
        int at = 0;
        for (SyntaxError error = first; error != null && !report.isFull(); error = nextError(source, at)) {
            UnplacedDiagnostic found = error.finding();
            report.error(found.span(), found.message(), found.hint());
            at = source.lineAround(found.span().start()).end();
            // Nothing is read of a text that is too large, or of a comment that never ends.
            if (found.span().end() == 0
                    || source.text().startsWith("/*", found.span().start())) {
                break;
            }
        }
        return report.errors();
    }

    private static @Nullable SyntaxError nextError(SourceText source, int from) {
        Tokens tokens =
                new Tokens(new Lexer(source.text(), from, source.partAt(from).end()));
        ProcessParser processes = new ProcessParser(tokens, Set.of());
        try {
            while (!tokens.at(Token.Kind.END)) {
                processes.fragment();
            }
            return null;
        } catch (SyntaxError error) {
            return error;
        }
    }

    /** A text that is one template. */
    public static List<Field> template(SourceText source) {
        Tokens tokens = new Parser(source.text()).tokens;
        List<Field> template = new ExpressionParser(tokens).template();
        if (!tokens.at(Token.Kind.END)) {
            throw tokens.expected(
                    "the end of the template", "a template is one pair of parentheses: `(_, \"paid\", !n:int)`");
        }
        return template;
    }

    /** The milliseconds of a text that is one duration, or zero, which needs no unit. */
    public static BigDecimal duration(String text) {
        Tokens tokens = new Parser(text).tokens;
        if ((tokens.at(Token.Kind.DURATION) || tokens.at("0"))
                && tokens.take().value() instanceof Value.Num millis
                && tokens.at(Token.Kind.END)) {
            return millis.value();
        }
        throw tokens.expected("a duration", "write a number and a unit, as in `250ms`");
    }

    private Tree file(SourceText source, SourcePart part, Role role, Set<String> procNames) {
        lexer.moveTo(part.start(), part.end());
        tokens = new Tokens(lexer);
        int earlierAllows = lexer.allows().size();
        ProcessParser processes = new ProcessParser(tokens, procNames);
        List<Tree.FunDeclaration> funs = new ArrayList<>();
        List<Tree.LocalityDeclaration> localities = new ArrayList<>();
        List<Tree.ProcDeclaration> procs = new ArrayList<>();
        List<Tree.Test> tests = new ArrayList<>();
        while (true) {
            if (tokens.accept("proc")) {
                procs.add(proc(processes));
            } else if (tokens.at("fun") && tokens.peek(1).kind() == Token.Kind.WORD) {
                funs.add(fun());
            } else if (tokens.at("newloc") && tokens.peek(3).is(":")) {
                localities.add(locality());
            } else if (Import.isNext(tokens) || (tokens.at("import") && !procNames.contains("import"))) {
                skipImport();
            } else if (tokens.at("test")
                    && (role == Role.TESTS || tokens.peek(1).kind() == Token.Kind.STRING)) {
                tests.add(test(processes, role));
            } else {
                break;
            }
        }
        List<Sequence> operands = new ArrayList<>();
        if (role == Role.PROGRAM) {
            addOperands(processes.processUntil(""), operands);
        } else if (role == Role.TESTS && (tests.isEmpty() || !tokens.at(Token.Kind.END))) {
            throw tokens.expected("a test", tokens.formHint(TEST));
        } else if (!tokens.at(Token.Kind.END)) {
            throw tokens.expected(
                    "a declaration", "an imported file has only `newloc`, `proc`, `fun` and `import`, and no process");
        }
        return new Tree(
                localities,
                procs,
                funs,
                operands,
                tests,
                lexer.allows().stream()
                        .skip(earlierAllows)
                        .map(source::lineStart)
                        .collect(Collectors.toSet()));
    }

    /** They are needed first, since a proc may be called before it is declared, and in another file. */
    private static Set<String> procNames(SourceText source, List<SourcePart> parts) {
        Set<String> names = new HashSet<>();
        for (SourcePart part : parts) {
            Tokens all = new Tokens(new Lexer(source.text(), part.start(), part.end()));
            try {
                while (!all.at(Token.Kind.END)) {
                    if (all.take().is("proc") && all.peek(1).is("(")) {
                        names.add(all.peek().text());
                    }
                }
            } catch (SyntaxError later) {
                // The parser reports it, unless it finds another before.
            }
        }
        return names;
    }

    /** The file is a part of the text already. */
    private void skipImport() {
        tokens.take();
        tokens.expect("(", Import.FORM);
        string(Import.FORM);
        tokens.expect(")", Import.FORM);
        tokens.expect(".", Import.FORM);
    }

    private Tree.Test test(ProcessParser processes, Role role) {
        Span word = tokens.take().span();
        if (role != Role.TESTS) {
            throw new SyntaxError(
                    word,
                    "a test cannot stand here",
                    "the tests of `orders.klaim` are in `orders.test.klaim` beside it, and `klaim test` runs them");
        }
        Span span = tokens.peek().span();
        Name name = new Name(string(TEST), span);
        if (!tokens.at("{")) {
            throw tokens.expected("`{`", tokens.formHint(TEST));
        }
        return new Tree.Test(name, word, processes.action());
    }

    private Tree.FunDeclaration fun() {
        tokens.take();
        Name name = tokens.name(FUN);
        tokens.expect("(", FUN);
        List<Name> parameters = tokens.separatedOrNone(() -> tokens.name(FUN), ")", FUN);
        tokens.expect("{", FUN);
        ExpressionParser expressions = new ExpressionParser(tokens);
        Expr body = expressions.expr();
        tokens.expect("}", FUN);
        return new Tree.FunDeclaration(name, parameters, body, expressions.calls());
    }

    private static void addOperands(Sequence process, List<Sequence> operands) {
        if (process.actions().isEmpty() && process.ending() instanceof Ending.Parallel parallel) {
            parallel.branches().forEach(branch -> addOperands(branch, operands));
        } else {
            operands.add(process);
        }
    }

    private Tree.ProcDeclaration proc(ProcessParser processes) {
        Name name = tokens.name(PROC);
        tokens.expect("(", PROC);
        List<Name> parameters = tokens.separatedOrNone(() -> tokens.name(PROC), ")", PROC);
        return new Tree.ProcDeclaration(name, parameters, processes.enclosed("{", "}", PROC));
    }

    private Tree.LocalityDeclaration locality() {
        tokens.take();
        tokens.expect("(", NEWLOC);
        Name name = tokens.name(NEWLOC);
        tokens.expect(":", NEWLOC);
        Locality.Kind kind = kind();
        tokens.expect(")", NEWLOC);
        tokens.expect(".", NEWLOC);
        return new Tree.LocalityDeclaration(name, kind);
    }

    private Locality.Kind kind() {
        String word = tokens.peek().text();
        if (!KINDS.contains(word)) {
            throw tokens.expected(
                    "a kind of locality", Spelling.hint(word, KINDS, "the kinds are " + String.join(", ", KINDS)));
        }
        tokens.take();
        return switch (word) {
            case "sql" -> new Locality.Sql();
            case "service" -> new Locality.Service();
            case "webhook" -> new Locality.Webhook();
            case "kafka" -> new Locality.Kafka();
            case "clock" -> clock();
            default -> table(word);
        };
    }

    private Locality.Kind clock() {
        tokens.expect("(", CLOCK);
        String schedule = schedule();
        tokens.expect(",", CLOCK);
        String zone = zone();
        tokens.expect(")", CLOCK);
        return new Locality.Clock(schedule, zone);
    }

    private String schedule() {
        Span span = tokens.peek().span();
        String cron = string(CLOCK);
        try {
            Schedule.of(cron, "UTC");
            return cron;
        } catch (Failure refused) {
            throw new SyntaxError(
                    span,
                    refused.reason(),
                    "write minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7), as in \"*/15 8-17 * * MON-FRI\"");
        }
    }

    private String zone() {
        Span span = tokens.peek().span();
        String zone = string(CLOCK);
        try {
            return ZoneId.of(zone).getId();
        } catch (DateTimeException unknown) {
            throw new SyntaxError(
                    span,
                    "there is no time zone " + Report.quote(zone),
                    Spelling.hint(
                            zone, ZoneId.getAvailableZoneIds(), "write \"UTC\", or a name like \"Europe/Copenhagen\""));
        }
    }

    private String string(String form) {
        if (!(tokens.peek().value() instanceof Value.Str text)) {
            throw tokens.expected("a string", tokens.formHint(form));
        }
        tokens.take();
        return text.value();
    }

    private Locality.Kind table(String word) {
        String form = word + "(key column, column, ...)";
        tokens.expect("(", form);
        Set<String> seen = new HashSet<>();
        List<String> keys = new ArrayList<>();
        List<String> columns = tokens.separated(() -> column(seen, keys, form), ")", form);
        return word.equals("changes")
                ? new Locality.Changes(columns, List.copyOf(keys))
                : new Locality.Table(columns, List.copyOf(keys), word.equals("queue"));
    }

    /** Any word may name a column, since the table is not ours to name. */
    private String column(Set<String> seen, List<String> keys, String form) {
        boolean key = tokens.peek(1).kind() == Token.Kind.WORD && tokens.accept("key");
        if (!tokens.at(Token.Kind.WORD)) {
            throw tokens.expected("the name of a column", tokens.formHint(form));
        }
        Name column = tokens.take().asName();
        if (!seen.add(column.text())) {
            throw new SyntaxError(
                    column.span(), "the column " + column.quoted() + " is listed twice", "remove one of them");
        }
        if (key) {
            keys.add(column.text());
        }
        return column.text();
    }
}
