package io.klaimflow.runtime.store;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The rest of the turns that a stream has begun, in chunks. Its source takes them before anything new. */
public interface Continuations {
    /**
     * @param rank chunks of a higher rank come first, and those of one rank in the order in which they were added
     * @param stalled how many of its instances had to stand still in their last batch
     */
    @SuppressWarnings("ArrayRecordComponent") // Chunks are never compared.
    record Chunk(long rank, int instances, int stalled, byte[] payload) {}

    void add(String program, String stream, List<Chunk> chunks);

    /** That of the first chunk, if there is one. */
    OptionalLong firstRank(String stream);

    /** Removes and gives the first chunk. Call it with the stream's row locked. */
    Optional<Chunk> take(String stream);

    /** Summed over the chunks of that rank. */
    long stalled(String stream, long rank);

    /** The instances of all programs. */
    long count();
}
