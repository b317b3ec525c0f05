package io.klaimflow.runtime.site;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of tuples outside the stores. It keeps no position: that is a text which the runtime commits with each batch,
 * so its spelling is part of the storage format. It is safe for many threads. Its methods throw a {@link
 * io.klaimflow.runtime.store.StoreException} when it cannot be reached or is set up wrongly, and a {@link
 * io.klaimflow.runtime.error.RunFailure} when what follows the position is lost.
 */
public interface Feed {
    sealed interface Entry {}

    /**
     * Within the language's limits.
     *
     * @param headersNotice what to tell a user who copies the record's headers, if they would come out in another order
     */
    record Tuple(List<Value> fields, @Nullable String headersNotice) implements Entry {
        public Tuple(List<Value> fields) {
            this(fields, null);
        }
    }

    /** Something that is no tuple, as it came. */
    record Garbled(String input, String cause) implements Entry {}

    /**
     * A record whose tuple does not say all that it holds, so that a copy made from the tuple would be another record.
     *
     * @param refused stands in its place where the tuple will not do
     */
    record Inexact(List<Value> fields, Garbled refused) implements Entry {}

    /** Entries in order, and the position after them. The position may move with no entry. */
    record Slice(List<Entry> entries, String position) {}

    /** Where to go on after a loss, and what was lost. */
    record Skip(String position, String loss) {}

    /** Where a program's first run begins. */
    String start();

    /** When {@link #read} will get further: a time that may have passed, or {@link Long#MAX_VALUE} if nobody knows. */
    long dueMillis(String position);

    /** What follows the position. It waits only briefly, and may give nothing. */
    Slice read(String position, Limit limit);

    /** Empty unless what follows the position is lost. */
    default Optional<Skip> skipLoss(String position) {
        return Optional.empty();
    }
}
