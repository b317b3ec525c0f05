package io.klaimflow.api;

import org.jspecify.annotations.Nullable;

/**
 * The commit of an {@link Space#in} or {@link Space#inp} was cut off, so the tuple may or may not have left its space. Using
 * it risks handling it twice, and ignoring it risks losing it. It is no {@link OutageException}, which invites a plain retry.
 */
public final class InDoubtException extends KlaimException {
    private static final long serialVersionUID = 1L;

    private final transient Tuple tuple;

    public InDoubtException(String message, Tuple tuple, @Nullable Throwable cause) {
        super(message, cause);
        this.tuple = tuple;
    }

    /** The tuple that was being removed. Serialization does not keep it. */
    public Tuple tuple() {
        return tuple;
    }
}
