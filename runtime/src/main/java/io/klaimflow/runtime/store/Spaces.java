package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Count;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The tuples. Matching is exact, by value, whoever wrote the row and however it is spelled. */
public interface Spaces {
    /** @param unreadable if not null, why the row has no tuple: another program wrote one that is past a limit of the language */
    record Row(long id, List<Value> tuple, @Nullable String unreadable) {
        public Row(long id, List<Value> tuple) {
            this(id, tuple, null);
        }

        /** @throws Failure if the row is past a limit of the language */
        public List<Value> requireTuple() {
            if (unreadable != null) {
                throw new Failure("a row that this action finds cannot be read: " + unreadable);
            }
            return tuple;
        }
    }

    /** A row that another program wrote and that is past a limit of the language. */
    record Unreadable(long id, String json, String cause) {}

    record Rows(List<Row> readable, List<Unreadable> unreadable) {
        public OptionalLong lastId() {
            return LongStream.concat(
                            readable.stream().mapToLong(Row::id),
                            unreadable.stream().mapToLong(Unreadable::id))
                    .max();
        }
    }

    /** Rows may have been added to the space with ids in this range, both ends included. */
    record Arrival(long id, Space space, long firstRow, long lastRow) {}

    /** Adds the tuples, with ids in this order. They are within the language's limits. */
    void add(Space space, List<List<Value>> tuples);

    /**
     * Removes the oldest matches and gives them, oldest first, passing over those that another transaction is removing.
     * Unreadable rows that may match go too. A row that commits out of id order can be left to a later call.
     */
    Rows claim(Space space, Pattern pattern, Limit limit);

    /** What {@link #claim} would take if it had several patterns. In a write, no other transaction gets the same rows. */
    Rows oldest(Space space, List<Pattern> patterns, Limit limit);

    /** Whether {@link #claim} has anything to take, now or in such a later call. */
    boolean canClaim(Space space, Pattern pattern);

    /**
     * Looks up many keys of one shape at once, and gives unreadable rows that may match too.
     *
     * @param seeks each key is a {@link Pattern#key}
     * @return a page for each seek, in order. Once about {@code maxBytes} are read, the rest are cut short or empty, with
     *     {@link Page#more} set; the first always gets on by a row.
     */
    List<Page<Row>> find(Space space, Shape shape, List<Seek<List<Value>>> seeks, long maxBytes);

    /** The oldest rows with ids above {@code afterId} and up to {@code lastId}. It is empty only if there are none. */
    Rows scan(Space space, long afterId, long lastId, Limit limit);

    /** @throws StoreException.Outage if one of the rows is gone, because a plain SQL writer removed it */
    void remove(Space space, List<Long> ids);

    long count(Space space);

    /** Like {@link #count}, but it is quick at any size, and estimates a large one. */
    Count size(Space space);

    /** The highest id, if there is a row. */
    OptionalLong lastId(Space space);

    /** Like {@link #find} for one pattern, but among the ids up to {@code lastId}, which bounds its time without an index too. */
    Page<Row> search(Space space, Pattern pattern, long afterId, long lastId, Limit limit);

    /** The program's oldest arrivals; see {@link StoreSchema#watch}. In a write, no other transaction gets the same ones. */
    default List<Arrival> arrivals(String program, int limit) {
        return arrivalsNotFor(program, List.of(), limit);
    }

    /** Those that were announced for exactly these buckets. */
    List<Arrival> arrivalsFor(String program, Buckets buckets, int limit);

    /** Those that were announced for none of these. */
    List<Arrival> arrivalsNotFor(String program, List<Buckets> buckets, int limit);

    /** Adds arrivals behind the program's others, in this order. They get new ids. */
    default void announce(String program, List<Arrival> arrivals) {
        announce(program, arrivals, Buckets.ALL);
    }

    /** The same for only those rows whose first field is in the buckets. */
    void announce(String program, List<Arrival> arrivals, Buckets buckets);

    /** Forgets these arrivals. */
    void settle(List<Long> arrivalIds);

    /** Leaves only the arrival's rows from {@code firstRow} on to be looked at. */
    void narrow(long arrivalId, long firstRow);
}
