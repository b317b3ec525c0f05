package io.klaimflow.runtime.protocol;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.connect.Topic;
import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/**
 * The part of a stage that writes to a topic. It comes before the stage's transaction and has progress of its own, the
 * writer's mark, which commits with the records. The tuples were journalled by the stage before, so a replay has the same
 * ones, and the mark tells it that they are there already.
 */
public record Publication(Topic topic, Lane lane, Stage stage) {
    static Optional<Publication> of(Lane lane, Stage stage) {
        return Optional.ofNullable(stage.topic())
                .map(locality -> new Publication(lane.deployment().endpoints().topic(locality), lane, stage));
    }

    public String writer() {
        return lane.stream() + "-" + stage.id();
    }

    /** Gives the refusals by their instance's order, or nothing if the mark is at another batch. */
    Optional<Map<Integer, String>> publish(Batch batch, StageInput input, Faults.Pass faults) {
        List<List<Value>> tuples = new ArrayList<>();
        for (int nth = 0; nth < input.total(); nth++) {
            Instance instance = input.own(nth);
            faults.reach(instance.text, instance.step, instance.order);
            tuples.add(instance.state.operands());
        }
        Topic.Mark mark = topic.publish(writer(), batch.txid(), batch.token(), tuples);
        faults.zone();
        return mark.txid() == batch.txid() && mark.token() == batch.token()
                ? Optional.of(mark.refused().entrySet().stream()
                        .collect(Collectors.toMap(refusal -> input.own(refusal.getKey()).order, Map.Entry::getValue)))
                : Optional.empty();
    }

    /** The lane's publications that can be asked. */
    public static List<Publication> all(Lane lane) {
        // The topic of a former plan need not be configured any more.
        return lane.flow().stages().stream()
                .filter(stage -> stage.topic() != null
                        && lane.deployment().endpoints().topics().containsKey(stage.topic()))
                .flatMap(stage -> of(lane, stage).stream())
                .toList();
    }

    /** The mark is read first, since the stores may move on meanwhile. */
    public Optional<Gap> gap() {
        return topic.mark(writer()).flatMap(mark -> gapInSenders(mark).or(() -> gapInProgress(mark)));
    }

    /** The source and the stage before must own the mark's batch, until it is retired. */
    private Optional<Gap> gapInSenders(Topic.Mark mark) {
        int sender = lane.flow().stages().indexOf(stage) - 1;
        OptionalLong token = lane.tokenFrom(sender, mark.txid());
        // Read last: a token that was pruned meanwhile is then known to be retired.
        Ledger.Stream stream = lane.source().read(lane::read);
        if (mark.txid() > stream.txid()) {
            return Optional.of(Gap.restoredSource(lane.source()));
        }
        boolean inFlight = mark.txid() > stream.retired()
                && stream.epoch() == lane.epoch()
                && stream.plan().equals(lane.deployment().id());
        return (inFlight && !token.equals(OptionalLong.of(mark.token()))) || hasTakenAnother(mark)
                ? Optional.of(Gap.restoredSource(
                        lane.deployment().store(lane.flow().stages().get(sender))))
                : Optional.empty();
    }

    /** A batch with nothing for the topic passes the mark by, whatever its token. */
    private boolean hasTakenAnother(Topic.Mark mark) {
        return lane
                .deployment()
                .store(stage)
                .read(transaction -> transaction.ledger().journal(lane.stream(), stage.id(), mark.txid()))
                .stream()
                .anyMatch(entry -> entry.token() != mark.token());
    }

    /** A batch is published only once the stage has finished the one before, and the mark answers for no earlier one. */
    private Optional<Gap> gapInProgress(Topic.Mark mark) {
        Store store = lane.deployment().store(stage);
        return store.read(transaction -> transaction.ledger().progress(lane.stream(), stage.id()))
                .filter(row -> row.finishedTxid() < mark.txid() - 1)
                .map(row -> Gap.restoredTarget(store, row.finishedTxid() + 1, mark.txid() - 1));
    }
}
