package io.klaimflow.runtime.protocol.source;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Gap;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.site.Feed;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.TransactionBudget;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A clock's ticks or a topic's records. Each starts the first trigger on that locality whose template it matches. The
 * position moves in the transaction that makes the batch, and replays come from the journal, so the feed is never asked twice.
 */
final class FeedSource implements Source {

    private record Fetched(String from, Feed.Slice slice) {}

    private final Store store;
    private final String program;
    private final String locality;
    private final Feed feed;
    private final Triggers triggers;
    private final Space space;
    private final Consumer<String> notices;

    private boolean owesHeadersNotice;
    private @Nullable Fetched fetched;

    FeedSource(Lane lane, Triggers triggers, Environment environment, Consumer<String> notices) {
        Deployment deployment = lane.deployment();
        Instance blank = triggers.blank();
        this.store = lane.source();
        this.program = deployment.plan().program();
        this.locality = triggers.locality();
        this.feed = deployment.feed(locality, environment);
        this.triggers = triggers;
        this.space = blank.text.source(blank.step);
        this.notices = notices;
        List<Op.Out> sends = blank.text.locatedSteps().stream()
                .filter(step ->
                        blank.text.destination(step, Locality.Kafka.class).isPresent())
                .map(step -> (Op.Out) step.op())
                .toList();

        this.owesHeadersNotice = sends.stream().anyMatch(out -> out.fields().size() == 3)
                && triggers.patterns().stream()
                        .anyMatch(pattern -> pattern.shape().rules().size() == 3);
    }

    @Override
    public long dueMillis(Transaction transaction) {
        return feed.dueMillis(position(transaction));
    }

    /** A broker that is slow to answer must not hold the store's write lock. */
    @Override
    public void prepare(int room) {
        String from = store.read(this::position);
        fetched = new Fetched(from, feed.read(from, new Limit(room, TransactionBudget.READ_BYTES)));
    }

    @Override
    public void fill(Transaction transaction, TurnScheduler scheduler, long turn) {
        Fetched next = Objects.requireNonNull(fetched);
        // If it has moved, another copy of the program was quicker.
        if (position(transaction).equals(next.from())
                && !next.slice().position().equals(next.from())) {
            next.slice().entries().forEach(entry -> admit(entry, scheduler));
            scheduler.run();
            transaction.catalog().moveCursor(program, locality, next.slice().position());
        }
    }

    private void admit(Feed.Entry entry, TurnScheduler scheduler) {
        if (entry instanceof Feed.Tuple tuple) {
            if (owesHeadersNotice && tuple.headersNotice() != null) {
                owesHeadersNotice = false;
                notices.accept(tuple.headersNotice());
            }
            admit(
                    tuple.fields(),
                    scheduler,
                    () -> new Feed.Garbled(
                            Json.writeTuple(tuple.fields()), "no trigger on " + locality + " matches this tuple"));
        } else if (entry instanceof Feed.Inexact inexact) {
            admit(inexact.fields(), scheduler, inexact::refused);
        } else {
            refuse((Feed.Garbled) entry, scheduler);
        }
    }

    private void admit(List<Value> tuple, TurnScheduler scheduler, Supplier<Feed.Garbled> unmatched) {
        Instance instance = triggers.match(tuple);
        if (instance == null) {
            refuse(unmatched.get(), scheduler);
        } else {
            scheduler.admitClaimed(instance, space);
        }
    }

    private void refuse(Feed.Garbled garbled, TurnScheduler scheduler) {
        scheduler.refuseClaimed(triggers.blank(), space, garbled.input(), garbled.cause());
    }

    private String position(Transaction transaction) {
        return transaction.catalog().cursor(program, locality).orElseThrow(() -> Gap.restoredSource(store.address())
                .stop());
    }
}
