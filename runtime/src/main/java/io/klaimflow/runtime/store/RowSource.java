package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import java.util.List;

/** The rows of one table, for the length of a transaction. */
public interface RowSource {
    /** See {@link Spaces#find}. */
    List<Page<Spaces.Row>> find(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes);

    /** See {@link Spaces#remove}. */
    void remove(List<Long> ids);
}
