package io.klaimflow.lang;

import io.klaimflow.lang.check.Checker;
import io.klaimflow.lang.check.Declarations;
import io.klaimflow.lang.check.ImplicitKeys;
import io.klaimflow.lang.check.Warnings;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.compile.Compiler;
import io.klaimflow.lang.syntax.Field;
import io.klaimflow.lang.syntax.Parser;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.SourceText;
import io.klaimflow.lang.syntax.SyntaxError;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.syntax.UnplacedDiagnostic;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Pattern;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the language's texts: programs, templates and durations. */
public final class Klaim {
    /** Keeps a deadline far from the end of a {@code long}. */
    private static final Duration LONGEST = Duration.ofDays(1_000_000);

    private Klaim() {}

    /** Gives the program and its warnings, or its errors. Other errors are looked for only if the syntax has none. */
    public static Compilation compile(String text) {
        return compile(SourceFile.of(text));
    }

    /** The same for a file, which may import others. The program's text holds them all. */
    public static Compilation compile(SourceFile file) {
        return DeepStack.call(() -> {
            Report report = new Report();
            return compile(new SourceLoader(file).load(report), report, true);
        });
    }

    /** @param programName the name of the program's file, which is beside the test file */
    public static TestCompilation compileTests(SourceFile tests, String programName, SourceFile program) {
        return DeepStack.call(() -> new TestCompiler(tests, programName, program).compile());
    }

    /**
     * Compiles a program's stored text, which holds what it imported, without looking for warnings.
     *
     * @throws Rejected if it has an error after all
     */
    public static Program load(String text) {
        Compilation compilation = DeepStack.call(() -> compile(SourceText.stored(text), new Report(), false));
        Program program = compilation.program();
        if (program == null) {
            throw new Rejected(compilation.diagnostics().get(0));
        }
        return program;
    }

    /**
     * Reads a template whose expressions are constant, such as {@code (_, "paid", !n:int)}.
     *
     * @throws Rejected for any other text
     */
    public static Pattern pattern(String template) {
        return DeepStack.call(() -> pattern(new SourceText(template)));
    }

    private static Pattern pattern(SourceText source) {
        Report report = new Report();
        try {
            List<Field> fields = Parser.template(source);
            Declarations none = new Declarations(source, report);
            none.checkBindable(Field.formals(fields));
            return new Compiler(source, none, report)
                    .pattern(fields)
                    .orElseThrow(
                            () -> new Rejected(errors(report.errors(), source).get(0)));
        } catch (SyntaxError e) {
            throw new Rejected(errors(List.of(e.finding()), source).get(0));
        }
    }

    /**
     * Reads a duration as programs write it, such as {@code 250ms} or {@code 3d}, rounded up to a millisecond.
     *
     * @throws Failure for any other text
     */
    public static Duration duration(String text) {
        BigDecimal millis;
        try {
            millis = Parser.duration(text);
        } catch (SyntaxError e) {
            throw new Failure(Report.quote(text)
                    + " is not a duration: write a number and one of ms, s, m, h and d, as in 250ms or 3d");
        }
        if (millis.compareTo(BigDecimal.valueOf(LONGEST.toMillis())) > 0) {
            throw new Failure(Report.quote(text) + " is longer than the limit of " + LONGEST.toDays() + "d");
        }
        return Duration.ofMillis(millis.setScale(0, RoundingMode.CEILING).longValueExact());
    }

    private static Compilation compile(SourceText source, Report report, boolean warn) {
        Tree tree = parse(source, report, () -> Parser.program(source));
        Program program = tree == null ? null : check(tree, source, report, warn);
        return new Compilation(program, diagnostics(report, source), source.text());
    }

    /** Null if there is a syntax error, or if an import has been reported: the names of its file would all be unknown. */
    static <T> @Nullable T parse(SourceText source, Report report, Supplier<T> parser) {
        try {
            return report.errors().isEmpty() ? parser.get() : null;
        } catch (SyntaxError e) {
            Parser.errors(source, e).forEach(error -> report.error(error.span(), error.message(), error.hint()));
            return null;
        }
    }

    static @Nullable Program check(Tree written, SourceText source, Report report, boolean warn) {
        Declarations declarations = Declarations.of(written, source, report);
        Tree tree = ImplicitKeys.add(written, declarations);
        Checker.check(tree, declarations, report);
        Compiler compiler = new Compiler(source, declarations, report);
        Program program = compiler.program(tree);
        if (!report.errors().isEmpty()) {
            return null;
        }
        if (warn) {
            new Warnings(tree, declarations, source, report).find(program, compiler.doubts());
        }
        return program;
    }

    static List<Diagnostic> diagnostics(Report report, SourceText source) {
        return report.errors().isEmpty()
                ? located(Diagnostic.Severity.WARNING, report.warnings(), source)
                : errors(report.errors(), source);
    }

    private static List<Diagnostic> errors(List<UnplacedDiagnostic> findings, SourceText source) {
        return located(Diagnostic.Severity.ERROR, findings, source);
    }

    private static List<Diagnostic> located(
            Diagnostic.Severity severity, List<UnplacedDiagnostic> findings, SourceText source) {
        List<Diagnostic> diagnostics = new ArrayList<>();
        for (UnplacedDiagnostic finding : findings) {
            int start = finding.span().start();
            diagnostics.add(new Diagnostic(
                    severity,
                    start,
                    source.partAt(start).file(),
                    source.line(start),
                    source.column(start),
                    finding.span().end() - start,
                    finding.message(),
                    finding.hint()));
        }
        diagnostics.sort(Comparator.comparingInt(Diagnostic::offset));
        return List.copyOf(diagnostics);
    }
}
