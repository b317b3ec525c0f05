package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's writes to users' tables, which are sent as late and in as few statements as their order allows. An instance goes
 * on as if its row had been taken. If the table then refuses the row, the transaction is tried again with each row sent at once.
 */
final class TableWriteBuffer {
    /** PostgreSQL slows down for everyone when a transaction has many. */
    private static final int MAX_SAVEPOINTS = 16;

    sealed interface Write {
        TableCache table();

        /** Writes are numbered upwards from 1. */
        long number();
    }

    static final class Put implements Write {
        private final TableCache table;
        private final long number;
        private final int turn;
        public final List<Value> tuple;

        /** Takes the cause of a refusal, for as long as nothing has built on the row. */
        @Nullable
        Consumer<String> onRefusal;

        /** Whether it was refused or undone. */
        boolean withdrawn;

        private Put(TableCache table, long number, int turn, List<Value> tuple, @Nullable Consumer<String> onRefusal) {
            this.table = table;
            this.number = number;
            this.turn = turn;
            this.tuple = tuple;
            this.onRefusal = onRefusal;
        }

        @Override
        public TableCache table() {
            return table;
        }

        @Override
        public long number() {
            return number;
        }
    }

    /** @param refusal is there if the table's refusal is an error of the instance, as it is of {@code delete} */
    record Delete(
            TableCache table,
            long number,
            TupleCache.Entry entry,
            @Nullable Refusable refusal) implements Write {}

    /** @param onRefusal as for a {@link Put} */
    private record Refusable(int turn, @Nullable Consumer<String> onRefusal) {}

    /** An {@code atomic} block. It needs a savepoint only once one of its writes is sent. */
    private static final class Block {
        final long after;
        Transaction.@Nullable Savepoint savepoint;

        Block(long after) {
            this.after = after;
        }
    }

    private final Transaction transaction;
    private final boolean rowByRow;
    private final List<TableCache> tables = new ArrayList<>();
    private final List<Write> all = new ArrayList<>();
    private final List<Write> pending = new ArrayList<>();
    private final List<Block> blocks = new ArrayList<>();
    private long issued;
    private long flushed;
    private long spreadAt;
    private int savepoints;

    /** @param rowByRow whether an instance must learn of a refusal before it goes on, so that the transaction is never tried again */
    TableWriteBuffer(Transaction transaction, boolean rowByRow) {
        this.transaction = transaction;
        this.rowByRow = rowByRow;
    }

    void register(TableCache table) {
        tables.add(table);
        all.forEach(table::note);
    }

    boolean isRowByRow() {
        return rowByRow;
    }

    /** The number of the newest write that may have changed any table or space, as through a trigger. */
    long spreadAt() {
        return spreadAt;
    }

    /**
     * @param turn how many turns of the transaction came before the instance's
     * @param ifLast takes the cause of a refusal, if this is the last thing that the instance does
     * @throws Failure if the row is sent at once, and refused
     */
    public void put(TableCache table, List<Value> tuple, int turn, @Nullable Consumer<String> ifLast) {
        List<String> refusals = new ArrayList<>(0);
        boolean atOnce = rowByRow && ifLast == null;
        add(new Put(table, ++issued, turn, tuple, atOnce ? refusals::add : ifLast), table.traits.putsSpread());
        if (atOnce) {
            flush();
            if (!refusals.isEmpty()) {
                throw new Failure(refusals.get(0));
            }
        }
    }

    public void delete(TableCache table, TupleCache.Entry entry) {
        add(new Delete(table, ++issued, entry, null), table.traits.deletesSpread());
    }

    /**
     * Deletes all the rows or none.
     *
     * @throws Failure if they are sent at once, and refused
     */
    void deleteAll(TableCache table, List<TupleCache.Entry> entries, int turn) {
        List<String> refusals = new ArrayList<>(0);
        Refusable refusal = new Refusable(turn, rowByRow ? refusals::add : null);
        if (rowByRow) {
            flush();
        }
        entries.forEach(entry -> add(new Delete(table, ++issued, entry, refusal), table.traits.deletesSpread()));
        if (rowByRow) {
            flush();
        }
        if (!refusals.isEmpty()) {
            throw new Failure(refusals.get(0));
        }
    }

    private void add(Write write, boolean spreads) {
        all.add(write);
        pending.add(write);
        spreadAt = spreads ? issued : spreadAt;
        for (TableCache table : tables) {
            table.note(write);
        }
    }

    void beginBlock() {
        blocks.add(new Block(issued));
    }

    void endBlock(boolean undo) {
        Block block = blocks.remove(blocks.size() - 1);
        while (undo && !pending.isEmpty() && pending.get(pending.size() - 1).number() > block.after) {
            if (pending.remove(pending.size() - 1) instanceof Put put) {
                put.withdrawn = true;
            }
        }
        if (block.savepoint != null && undo) {
            block.savepoint.rollBack();
            spreadAt = ++issued;
        } else if (block.savepoint != null) {
            block.savepoint.release();
        }
    }

    /** Sees to it that the database has that write, and gives the number of the newest one that it has. */
    long flushUpTo(long number) {
        if (flushed < number) {
            flush();
        }
        return flushed;
    }

    void flush() {
        int from = 0;
        for (Block block : blocks) {
            int to = from;
            while (to < pending.size() && pending.get(to).number() <= block.after) {
                to++;
            }
            send(pending.subList(from, to));
            from = to;
            if (block.savepoint == null && from < pending.size()) {
                block.savepoint = transaction.savepoint();
            }
        }
        send(pending.subList(from, pending.size()));
        pending.clear();
        flushed = issued;
    }

    private void send(List<Write> writes) {
        List<Write> ordered = new ArrayList<>(writes);
        if (areIndependent(writes.stream().map(Write::table).distinct().toList())) {
            ordered.sort(Comparator.comparingInt(write -> tables.indexOf(write.table())));
        }
        for (int from = 0, to = 0; from < ordered.size(); from = to) {
            Write first = ordered.get(from);
            while (to < ordered.size()
                    && ordered.get(to).table().equals(first.table())
                    && (ordered.get(to) instanceof Put) == (first instanceof Put)
                    && isRefusable(ordered.get(to)) == isRefusable(first)) {
                to++;
            }
            if (first instanceof Put) {
                sendPuts(
                        first.table(),
                        ordered.subList(from, to).stream().map(Put.class::cast).toList());
            } else {
                sendDeletes(
                        first.table(),
                        ordered.subList(from, to).stream()
                                .map(Delete.class::cast)
                                .toList());
            }
        }
    }

    private static boolean isRefusable(Write write) {
        return !(write instanceof Delete delete) || delete.refusal() != null;
    }

    private void sendDeletes(TableCache table, List<Delete> deletes) {
        List<Long> ids = deletes.stream().map(delete -> delete.entry().row.id()).toList();
        Refusable refusal = deletes.get(0).refusal();
        if (refusal == null) {
            table.rows.remove(ids);
        } else if (refusal.onRefusal() != null) {
            Optional<String> cause = table.rows.tryRemove(ids);
            if (cause.isPresent()) {
                refusal.onRefusal().accept(cause.get());
                return;
            }
        } else if (!table.rows.removeAllOrAbort(ids)) {
            throw new BatchTooLarge(refusal.turn(), BatchTooLarge.Cause.ROW_REFUSED);
        }
        deletes.forEach(delete -> delete.entry().deleted = true);
    }

    /** Whether no order of writes to different ones of these tables can matter. */
    private static boolean areIndependent(List<TableCache> written) {
        return written.stream().allMatch(one -> written.stream()
                .allMatch(other -> one.equals(other)
                        || !(one.traits.putsSpread()
                                || one.traits.deletesSpread()
                                || one.traits.identity().equals(other.traits.identity())
                                || one.traits.references().contains(other.traits.identity()))));
    }

    private void sendPuts(TableCache table, List<Put> puts) {
        List<List<Value>> tuples = puts.stream().map(put -> put.tuple).toList();
        if (!rowByRow && ++savepoints > MAX_SAVEPOINTS) {
            if (!table.rows.putAllOrAbort(tuples)) {
                throw new BatchTooLarge(puts.get(0).turn, BatchTooLarge.Cause.ROW_REFUSED);
            }
            return;
        }
        table.rows.put(tuples).forEach((index, cause) -> {
            Put put = puts.get(index);
            if (put.onRefusal == null) {
                throw new BatchTooLarge(put.turn, BatchTooLarge.Cause.ROW_REFUSED);
            }
            put.withdrawn = true;
            put.onRefusal.accept(cause);
        });
    }
}
