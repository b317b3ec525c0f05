package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compiles small programs, and runs those that only compute and write. */
public final class Programs {
    /** One line, so that what follows it begins on line 2. */
    static final String SPACES = "newloc(a : sql). newloc(b : sql).\n";

    /** The project's directory, whether tests start there or in this module. */
    public static final Path ROOT = Path.of(Files.isDirectory(Path.of("language")) ? "." : "..");

    private static final EvaluationContext WORLD = new EvaluationContext() {
        @Override
        public long nowMillis() {
            return 1_700_000_000_000L;
        }

        @Override
        public UUID uuid() {
            return new UUID(1, 2);
        }
    };

    private Programs() {}

    static Program compiled(String text) {
        Compilation compilation = Klaim.compile(text);
        return Objects.requireNonNull(compilation.program(), () -> rendered(text));
    }

    static Diagnostic onlyError(String text) {
        Compilation compilation = Klaim.compile(text);
        assertThat(compilation.diagnostics())
                .extracting(Diagnostic::severity)
                .containsExactly(Diagnostic.Severity.ERROR);
        assertThat(compilation.program()).isNull();
        return compilation.diagnostics().get(0);
    }

    static String rendered(String text) {
        return Klaim.compile(text).diagnostics().stream()
                .map(diagnostic -> diagnostic.render("p.klaim", text) + "\n")
                .collect(Collectors.joining());
    }

    static Value evaluate(String expression) {
        return written("out(" + expression + ")@a").get(0).get(0);
    }

    /** The tuples that the process writes. Before each step it forgets what a stored instance would not keep. */
    static List<List<Value>> written(String process) {
        Program program = compiled(SPACES + process);
        List<List<Value>> tuples = new ArrayList<>();
        @Nullable Value[] frame = new Value[0];
        int at = program.processes().get(0).entry();
        while (at != Step.END) {
            Step step = program.steps().get(at);
            frame = kept(frame, step.scope());
            try {
                at = perform(step.op(), frame, tuples);
            } catch (Failure failure) {
                Handler handler = step.handler();
                if (handler == null) {
                    throw failure;
                }
                handler.enter(frame, failure.error(step.line()));
                at = handler.next();
            }
        }
        return tuples;
    }

    private static @Nullable Value[] kept(@Nullable Value[] frame, Scope scope) {
        @Nullable Value[] kept = new Value[scope.frameSize()];
        scope.bindings()
                .forEach(binding ->
                        kept[binding.slot()] = Objects.requireNonNull(frame[binding.slot()], binding.name()));
        return kept;
    }

    private static int perform(Op op, @Nullable Value[] frame, List<List<Value>> tuples) {
        if (op instanceof Op.Out out) {
            tuples.add(out.fields().stream()
                    .map(field -> field.evaluate(frame, WORLD))
                    .toList());
            return out.next();
        }
        return ((Compute) op).apply(frame, WORLD);
    }

    static String resource(String name) {
        return read(ROOT.resolve("language/src/test/resources").resolve(name));
    }

    public static String read(Path file) {
        try {
            return Files.readString(file).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The rows of a table in a resource, without its blank lines and headings. */
    static Stream<String> rows(String name) {
        return resource(name).lines().filter(line -> !line.isBlank() && !line.startsWith("#"));
    }
}
