package io.klaimflow.files;

import io.klaimflow.lang.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pass over the tuples of a file, in memory bounded by the largest of them. */
public interface TupleReader {
    /**
     * Gives null at the end.
     *
     * @throws BadInput that names the line
     */
    @Nullable
    List<Value> read();
}
