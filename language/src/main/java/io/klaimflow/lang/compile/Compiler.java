package io.klaimflow.lang.compile;

import io.klaimflow.lang.check.Declarations;
import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.FieldSelector;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.RoundLimit;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.eval.ListBuilder;
import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.CanonicalForm;
import io.klaimflow.lang.syntax.Expr;
import io.klaimflow.lang.syntax.Field;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Sequence;
import io.klaimflow.lang.syntax.SourceText;
import io.klaimflow.lang.syntax.Span;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.syntax.UnplacedDiagnostic;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Compiles a program's processes and procs one after the other. The result counts only if nothing was reported. */
public final class Compiler {
    private static final int ID_CHARS = 16;

    /** Each nested {@code try} keeps its own copies, so a short text could ask for millions. */
    private static final int MAX_SAVED_NAMES = 100_000;

    /** A template that is evaluated once has been checked not to ask. */
    private static final EvaluationContext NO_WORLD = new EvaluationContext() {
        @Override
        public long nowMillis() {
            throw new IllegalStateException("a fixed template asked for the time");
        }

        @Override
        public UUID uuid() {
            throw new IllegalStateException("a fixed template asked for an id");
        }
    };

    final SourceText source;
    final Declarations declarations;
    final Report report;
    final FunCompiler funs = new FunCompiler(this);
    private final List<Step> steps = new ArrayList<>();
    private final List<UnplacedDiagnostic> doubts = new ArrayList<>();
    private final Map<String, Integer> equalProcesses = new HashMap<>();
    private int sourcePosition = -1;
    private long savedNames;

    public Compiler(SourceText source, Declarations declarations, Report report) {
        this.source = source;
        this.declarations = declarations;
        this.report = report;
    }

    public Program program(Tree tree) {
        funs.compileAll();
        List<Program.Proc> procs = new ArrayList<>();
        tree.procs().forEach(proc -> procs.add(proc(proc)));
        List<Program.TopLevel> processes = new ArrayList<>();
        tree.processes().forEach(process -> topLevel(process).ifPresent(processes::add));
        return new Program(
                source.text(),
                source.parts(),
                declarations.localities(),
                List.copyOf(processes),
                List.copyOf(procs),
                List.copyOf(steps));
    }

    /** Evaluates a template that stands on its own; empty if that was reported to be impossible. */
    public Optional<Pattern> pattern(List<Field> fields) {
        Template template = new ExpressionCompiler(this, new SlotTable()).fixedTemplate(fields);
        return evaluate(template, new Span(0, source.text().length()));
    }

    /** What is worth a warning, and shows only where names are resolved. */
    public List<UnplacedDiagnostic> doubts() {
        return Collections.unmodifiableList(doubts);
    }

    private Program.Proc proc(Tree.ProcDeclaration proc) {
        int first = steps.size();
        ProcessCompiler compiler = new ProcessCompiler(this, first);
        List<Integer> slots = compiler.parameters(proc.parameters());
        steps.addAll(compiler.compile(proc.body()));
        return new Program.Proc(proc.name().text(), slots, steps.size() == first ? Step.END : first, steps.size() - 1);
    }

    private Optional<Program.TopLevel> topLevel(Sequence process) {
        int first = steps.size();
        Optional<Span> trigger = process.leadingIn().map(Action.Lookup::span);
        sourcePosition = trigger.map(Span::start).orElse(-1);
        steps.addAll(new ProcessCompiler(this, first).compile(process));
        if (steps.size() == first) {
            return Optional.empty();
        }
        if (trigger.isPresent() && steps.get(first).op() instanceof Op.Await await) {
            // A failure here would belong to no instance, so it is an error of the program.
            evaluate(await.template(), trigger.get());
        }
        return Optional.of(new Program.TopLevel(id(process), trigger.isPresent(), first, steps.size() - 1));
    }

    private String id(Sequence process) {
        String hash = Hashes.hex(CanonicalForm.of(process), ID_CHARS);
        int number = equalProcesses.merge(hash, 1, Integer::sum);
        return number == 1 ? hash : hash + "-" + number;
    }

    private Optional<Pattern> evaluate(Template template, Span span) {
        if (!report.errors().isEmpty()) {
            return Optional.empty();
        }
        try {
            ListBuilder key = new ListBuilder();
            EvaluationContext world = new RoundLimit(NO_WORLD);
            template.actuals().forEach(actual -> key.add(actual.evaluate(new Value[0], world)));
            return Optional.of(new Pattern(template.shape(), key.build().items()));
        } catch (Failure failure) {
            report.error(span, "this template has no value: " + failure.reason(), "correct the field that fails");
            return Optional.empty();
        }
    }

    /** Whether this is the {@code in} that begins a trigger. */
    boolean isSource(Action.Lookup lookup) {
        return lookup.span().start() == sourcePosition;
    }

    Map<Integer, FieldSelector> writtenFields(Expr.Path path) {
        Map<Integer, FieldSelector> written = new HashMap<>();
        for (int i = 0; i < path.selectors().size(); i++) {
            if (path.selectors().get(i) instanceof Expr.Literal literal && literal.value() instanceof Value.Str name) {
                int position = path.positions().get(i);
                written.put(i, new FieldSelector(name.value(), source.text(), position, source.sourceLine(position)));
            }
        }
        return Map.copyOf(written);
    }

    void doubt(Span span, String message, String hint) {
        doubts.add(new UnplacedDiagnostic(span, message, hint));
    }

    /** Counts the names that a {@code try} must keep a copy of, and reports the one that goes over the limit. */
    boolean maySave(int names, Span attempt) {
        boolean wasWithin = savedNames <= MAX_SAVED_NAMES;
        savedNames += names;
        if (wasWithin && savedNames > MAX_SAVED_NAMES) {
            report.error(
                    attempt,
                    "the `try` blocks of this program restore more names than the limit of 100,000",
                    "use new names inside `try`, which need no restoring");
        }
        return savedNames <= MAX_SAVED_NAMES;
    }
}
