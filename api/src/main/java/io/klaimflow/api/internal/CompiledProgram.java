package io.klaimflow.api.internal;

import io.klaimflow.api.CompileException;
import io.klaimflow.api.Diagnostic;
import io.klaimflow.api.Program;
import io.klaimflow.lang.Compilation;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.SourceFile;
import java.util.List;

/** A program, with the code that the runtime runs. */
public record CompiledProgram(String name, io.klaimflow.lang.code.Program code, List<Diagnostic> warnings)
        implements Program {
    public static CompiledProgram compile(String name, String text) {
        return compile(name, SourceFile.of(text), name);
    }

    /** @param fileName what the message of a {@link CompileException} calls the file */
    public static CompiledProgram compile(String name, SourceFile file, String fileName) {
        Naming.program(name);
        Compilation compilation = Klaim.compile(file);
        List<Diagnostic> diagnostics = TextDiagnostic.all(compilation.diagnostics(), compilation.text());
        var code = compilation.program();
        if (code == null) {
            throw new CompileException(fileName, diagnostics);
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
}
