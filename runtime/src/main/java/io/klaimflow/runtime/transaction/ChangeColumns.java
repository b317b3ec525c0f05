package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.UserRows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gives a change the columns that the newest text lists, by name. A change may have waited through an edit of that list, or been captured
 * while a column had another name.
 */
public final class ChangeColumns {
    private final Locality.Changes kind;
    private final List<Value> declared;
    private final Supplier<UserRows> table;

    /** @param table the one that is followed */
    public ChangeColumns(Locality.Changes kind, Supplier<UserRows> table) {
        this.kind = kind;
        this.declared = names(kind);
        this.table = table;
    }

    private static List<Value> names(Locality.Changes kind) {
        return kind.columns().stream().<Value>map(Value.Str::new).toList();
    }

    /** A tuple as it is held for its key. A change has the names of its columns in one more field. */
    static List<Value> toHold(Space source, List<Value> tuple) {
        return source.kind() instanceof Locality.Changes changes
                ? Stream.concat(tuple.stream(), Stream.of(Value.Seq.of(names(changes))))
                        .toList()
                : tuple;
    }

    /** The way back from {@link #toHold}. A change that does not fit becomes one field, and so matches no trigger. */
    public List<Value> ofHeld(List<Value> held) {
        int last = held.size() - 1;
        try {
            return held.get(last) instanceof Value.Seq names && names.items().size() == last - 1
                    ? asDeclared(held.subList(0, last), names.items())
                    : held;
        } catch (Failure misfit) {
            return List.of(Value.Seq.of(held));
        }
    }

    /**
     * A column that the change lacks has the value that its row has now, or null if the row is gone.
     *
     * @param columns see {@link Inboxes.Tuple}
     * @throws Failure if there is no telling which row that is
     */
    public List<Value> asDeclared(List<Value> change, List<Value> columns) {
        if (columns.isEmpty() || columns.equals(declared)) {
            return change;
        }
        List<Value> fields = new ArrayList<>(List.of(change.get(0)));
        List<Value> row = null;
        for (int i = 0; i < declared.size(); i++) {
            int place = columns.indexOf(declared.get(i));
            if (place < 0 && row == null) {
                row = presentRow(change, columns, kind.columns().get(i));
            }
            fields.add(
                    place >= 0
                            ? change.get(1 + place)
                            : Objects.requireNonNull(row).get(i));
        }
        Limits.checkTuple(fields);
        return fields;
    }

    private List<Value> presentRow(List<Value> change, List<Value> columns, String lacking) {
        List<Integer> places = kind.keys().stream()
                .map(key -> columns.indexOf(new Value.Str(key)))
                .toList();
        if (places.isEmpty() || places.contains(-1)) {
            throw new Failure("this change was captured without the column " + lacking
                    + ", and without a key by which to look that up");
        }
        Shape shape = new Shape(kind.columns().stream()
                .map(column -> kind.keys().contains(column) ? FieldRule.ACTUAL : FieldRule.ANY)
                .toList());
        Seek<List<Value>> seek =
                new Seek<>(places.stream().map(place -> change.get(1 + place)).toList(), Seek.START, 1);
        List<Spaces.Row> rows = table.get()
                .find(shape, List.of(seek), TransactionBudget.READ_BYTES)
                .get(0)
                .rows();
        return rows.isEmpty()
                ? Collections.nCopies(declared.size(), Value.NULL)
                : rows.get(0).requireTuple();
    }
}
