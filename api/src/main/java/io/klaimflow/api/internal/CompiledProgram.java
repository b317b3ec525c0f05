package io.klaimflow.api.internal;

import io.klaimflow.api.CompileException;
import io.klaimflow.api.Diagnostic;
import io.klaimflow.api.Program;
import io.klaimflow.lang.Compilation;
import io.klaimflow.lang.Klaim;
import java.util.List;

/** A program, with the code that the runtime runs. */
public record CompiledProgram(String name, io.klaimflow.lang.code.Program code, List<Diagnostic> warnings)
        implements Program {
    public static CompiledProgram compile(String name, String text) {
        Naming.program(name);
        Compilation compilation = Klaim.compile(text);
        List<Diagnostic> diagnostics = compilation.diagnostics().stream()
                .<Diagnostic>map(
                        found -> new InText(found.line(), found.column(), found.message(), found.hint(), found, text))
                .toList();
        var code = compilation.program();
        if (code == null) {
            throw new CompileException(name, diagnostics);
        }
        return new CompiledProgram(name, code, diagnostics);
    }

    public static CompiledProgram of(Program program) {
        return program instanceof CompiledProgram compiled ? compiled : compile(program.name(), program.text());
    }

    @Override
    public String text() {
        return code.text();
    }

    @Override
    public String toString() {
        return name;
    }

    private record InText(
            int line, int column, String message, String hint, io.klaimflow.lang.Diagnostic found, String text)
            implements Diagnostic {

        @Override
        public String render(String fileName) {
            return found.render(fileName, text);
        }

        @Override
        public String toString() {
            return line() + ":" + column() + ": " + message();
        }
    }
}
