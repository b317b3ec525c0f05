package io.klaimflow.lang.code;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stretch of a program's text that came from one file.
 *
 * @param file as in {@link SourceLine}
 */
public record SourcePart(@Nullable String file, int start, int end) {
    /** @param parts in the order of the text */
    public static SourcePart at(List<SourcePart> parts, int offset) {
        int index = parts.size() - 1;
        while (index > 0 && parts.get(index).start > offset) {
            index--;
        }
        return parts.get(index);
    }
}
