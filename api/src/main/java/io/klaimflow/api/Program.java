package io.klaimflow.api;

import io.klaimflow.api.internal.CompiledProgram;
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

    /** The name that it was compiled under. */
    String name();

    /** The source. */
    String text();

    /** What is allowed but looks like a mistake, in the order of the text. */
    List<Diagnostic> warnings();
}
