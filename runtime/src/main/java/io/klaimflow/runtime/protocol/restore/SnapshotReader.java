package io.klaimflow.runtime.protocol.restore;

import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Reads the parts of a {@link Snapshot}. No transaction spans two stores, and other runs may be at work. So of two things that
 * are compared, the one that should be further on is always read later, and work done in between cannot look like a restore.
 */
public record SnapshotReader(String program, List<Store> stores) {
    public List<Snapshot.Generation> generations() {
        Map<String, Long> noted = new HashMap<>();
        stores.forEach(
                store -> generationsIn(store).forEach((id, generation) -> noted.merge(id, generation, Math::max)));
        return stores.stream()
                .map(store -> new Snapshot.Generation(
                        store.address(),
                        generationsIn(store).getOrDefault(store.id(), 0L),
                        noted.getOrDefault(store.id(), 0L)))
                .toList();
    }

    public List<Snapshot.GapRecord> records() {
        List<Snapshot.GapRecord> records = new ArrayList<>();
        for (Store store : stores) {
            store.read(transaction -> transaction.catalog().gaps(program))
                    .forEach(
                            (cause, accepted) -> records.add(new Snapshot.GapRecord(store.address(), cause, accepted)));
        }
        return records;
    }

    private Map<String, Long> generationsIn(Store store) {
        return store.read(transaction -> transaction.catalog().generations(program));
    }

    /** All of the program's progress rows whose source is one of the stores. */
    public List<Snapshot.ProgressRow> rows() {
        List<Snapshot.ProgressRow> rows = new ArrayList<>();
        for (Store store : stores) {
            int first = rows.size();
            for (Ledger.Progress row :
                    store.read(transaction -> transaction.ledger().progress())) {
                stores.stream()
                        .filter(source ->
                                row.program().equals(program) && source.id().equals(row.origin()))
                        .forEach(source -> rows.add(new Snapshot.ProgressRow(
                                store.address(),
                                row,
                                source.address(),
                                source.read(transaction -> transaction.ledger().stream(row.stream()))
                                        .orElse(null))));
            }
            // Format 1 kept the rows in a store that had left the program, and their streams may have been dropped
            // since.
            List<Snapshot.ProgressRow> own = rows.subList(first, rows.size());
            if (own.stream().anyMatch(row -> row.stream() == null) && !hasPlan(store)) {
                own.removeIf(row -> row.stream() == null);
            }
        }
        return rows;
    }

    private boolean hasPlan(Store store) {
        return store.read(transaction -> transaction.catalog().plans()).stream()
                .anyMatch(saved -> saved.program().equals(program));
    }

    /** Nothing if a later plan has closed or taken the stream, since this plan's progress rows are then no longer kept. */
    public static Optional<Snapshot.LaneState> lane(Lane lane) {
        Ledger.Stream before = lane.source().read(lane::read);
        Deque<Snapshot.StageState> stages = new ArrayDeque<>();
        for (int i = lane.flow().stages().size() - 1; i > 0; i--) {
            stages.push(stage(lane, i, before));
        }
        Ledger.Stream after = lane.source().read(lane::read);
        return after.epoch() != lane.epoch() || after.phase() == Ledger.Phase.CLOSED
                ? Optional.empty()
                : Optional.of(new Snapshot.LaneState(lane.source().address(), before, List.copyOf(stages), after));
    }

    private static Snapshot.StageState stage(Lane lane, int index, Ledger.Stream stream) {
        Stage stage = lane.flow().stages().get(index);
        Store store = lane.deployment().store(stage);
        // A restore can bring back a row of an earlier epoch. It says nothing of this one, even if its txid fits.
        Optional<Ledger.Progress> stored = store.read(
                        transaction -> transaction.ledger().progress(lane.stream(), stage.id()))
                .filter(row -> row.epoch() >= lane.epoch());
        Ledger.Progress row = stored.orElseGet(() -> lane.startingProgress(stage, stream.retiredAt(0, 0)));
        long unretired = stream.retired() + 1;
        boolean pruned = row.finishedTxid() >= unretired
                && store.read(transaction -> transaction.ledger().previousToken(lane.stream(), stage.id(), unretired))
                        .isEmpty();
        // Before the first batch every token is 0, also where the stage before has lost its row.
        OptionalLong retiredToken =
                stream.retired() == 0 ? OptionalLong.of(0) : lane.tokenFrom(index - 1, stream.retired());
        return new Snapshot.StageState(
                store.address(),
                row,
                stored.isPresent(),
                pruned,
                lane.tokenFrom(index - 1, row.txid()),
                retiredToken.isEmpty()
                        ? null
                        : lane.startingProgress(stage, stream.retiredAt(stream.retired(), retiredToken.getAsLong())));
    }

    /** The topic of an earlier plan need not be configured any more, and is then left out. */
    public static List<Snapshot.MarkState> marks(Lane lane) {
        List<Snapshot.MarkState> marks = new ArrayList<>();
        for (Stage stage : lane.flow().stages()) {
            String name = stage.topic();
            if (name != null && lane.deployment().endpoints().topics().containsKey(name)) {
                lane.deployment()
                        .endpoints()
                        .topic(name)
                        .mark(lane.topicWriter(stage))
                        .ifPresent(mark -> marks.add(mark(lane, stage, name, mark)));
            }
        }
        return marks;
    }

    private static Snapshot.MarkState mark(Lane lane, Stage stage, String topic, Topic.Mark mark) {
        int sender = lane.flow().stages().indexOf(stage) - 1;
        OptionalLong sentToken = lane.tokenFrom(sender, mark.txid());
        // The stream is read after the token, so a token that was pruned meanwhile is known to be retired.
        Ledger.Stream stream = lane.source().read(lane::read);
        Store store = lane.deployment().store(stage);
        return store.read(transaction -> new Snapshot.MarkState(
                topic,
                lane.topicWriter(stage),
                mark,
                lane.source().address(),
                stream,
                stream.epoch() == lane.epoch()
                        && stream.plan().equals(lane.deployment().id()),
                lane.deployment().store(lane.flow().stages().get(sender)).address(),
                sentToken,
                store.address(),
                transaction.ledger().journal(lane.stream(), stage.id(), mark.txid()).stream()
                        .anyMatch(entry -> entry.token() != mark.token()),
                transaction.ledger().progress(lane.stream(), stage.id()).stream()
                        .mapToLong(Ledger.Progress::finishedTxid)
                        .findFirst()));
    }
}
