package io.klaimflow.lang;

import io.klaimflow.lang.value.Failure;

/** A file of a program, as whoever can read files hands it over. */
public interface SourceFile {
    /** The same for every path that leads to this file. */
    String identity();

    String text();

    /**
     * The file that a path from this one's folder leads to.
     *
     * @throws Failure with the cause alone, such as {@code no such file}
     */
    SourceFile resolve(String path);

    /** A text that came from no file, and so can import none. */
    static SourceFile of(String text) {
        return new SourceFile() {
            @Override
            public String identity() {
                return "";
            }

            @Override
            public String text() {
                return text;
            }

            @Override
            public SourceFile resolve(String path) {
                throw new Failure("this program was given as a text, and not as a file");
            }
        };
    }
}
