package io.klaimflow.api;

import io.klaimflow.api.internal.CompiledProgram;
import io.klaimflow.api.internal.DiskFile;
import java.nio.file.Path;
import java.util.List;

/** A KLAIM program that has no errors. It belongs to no store, and can be started on any. */
public interface Program {
    /**
     * Checks and compiles a text.
     *
     * @param name what a store knows the program by. Another text under the same name is an upgrade, and inherits its work.
     * @throws CompileException if the text has errors
     * @throws RefusalException if the name is blank or holds a control character
     */
    static Program compile(String name, String text) {
        return CompiledProgram.compile(name, text);
    }

    /**
     * The same for a UTF-8 file, which may import others.
     *
     * @throws RefusalException also if the file cannot be read
     */
    static Program compile(String name, Path file) {
        return CompiledProgram.compile(name, DiskFile.read(file, file.toString()), file.toString());
    }

    /** The name that it was compiled under. */
    String name();

    /** The source, and after it each imported file under a heading, as a store keeps them. */
    String text();

    /** What is allowed but looks like a mistake, in the order of the text. */
    List<Diagnostic> warnings();
}
