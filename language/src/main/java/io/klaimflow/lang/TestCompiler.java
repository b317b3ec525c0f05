package io.klaimflow.lang;

import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.syntax.Parser;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.SourceText;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.testing.TestRewriter;
import io.klaimflow.lang.testing.TestSuite;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compiles a test file and its program. The text has the test file, then the program's files, and then what only the tests import. */
final class TestCompiler {
    private final Report report = new Report();
    private final SourceText source;
    private final int firstImportOfTests;

    TestCompiler(SourceFile tests, String programName, SourceFile program) {
        SourceLoader loader = new SourceLoader(tests);
        this.firstImportOfTests = loader.include(programName, program);
        this.source = loader.load(report);
    }

    TestCompilation compile() {
        List<Tree> files = Klaim.parse(source, report, () -> Parser.tests(source, firstImportOfTests));
        TestSuite suite = files == null ? null : suite(files);
        return new TestCompilation(suite, Klaim.diagnostics(report, source), source.text());
    }

    private @Nullable TestSuite suite(List<Tree> files) {
        Tree own = Tree.withImports(files.get(1), files.subList(2, firstImportOfTests));
        Program program = Klaim.check(own, source, report, true);
        if (program == null) {
            return null;
        }
        Tree code = Tree.withImports(files.get(0), files.subList(firstImportOfTests, files.size()));
        Tree declarations =
                new Tree(own.localities(), own.procs(), own.funs(), List.of(), List.of(), own.allowedLines());
        Report ofTests = new Report();
        TestRewriter rewriter =
                new TestRewriter(Tree.withImports(code, List.of(declarations)).localities(), ofTests);
        Program all =
                Klaim.check(Tree.withImports(rewriter.rewrite(code), List.of(declarations)), source, ofTests, true);
        ofTests.errors().stream()
                .map(rewriter::explain)
                .forEach(error -> report.error(error.span(), error.message(), error.hint()));
        ofTests.warnings().stream()
                .filter(warning -> !report.warnings().contains(warning) && !rewriter.isAboutHiddenName(warning))
                .forEach(warning -> report.warning(warning.span(), warning.message(), warning.hint()));
        return all == null ? null : new TestSuite(program, cases(code.tests(), all), rewriter.standIns());
    }

    private List<TestSuite.Case> cases(List<Tree.Test> tests, Program all) {
        List<TestSuite.Case> cases = new ArrayList<>();
        for (Tree.Test test : tests) {
            Program.TopLevel process = all.processes().get(cases.size());
            cases.add(new TestSuite.Case(
                    test.name().text(),
                    source.line(test.word().start()),
                    new Program(
                            all.text(), all.parts(), all.localities(), List.of(process), all.procs(), all.steps())));
        }
        return List.copyOf(cases);
    }
}
