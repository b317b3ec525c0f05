package io.klaimflow.runtime.protocol;

import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.connect.Feed;
import io.klaimflow.runtime.machine.Budget;
import io.klaimflow.runtime.machine.Instance;
import io.klaimflow.runtime.machine.Machine;
import io.klaimflow.runtime.machine.Text;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A clock's ticks or a topic's records. Each starts the first trigger on that locality whose template it matches. The
 * position moves in the transaction that makes the batch, and replays come from the journal, so the feed is never asked twice.
 */
final class FeedSource implements Source {
    private record Trigger(Instance blank, Pattern pattern) {}

    private record Fetched(String from, Feed.Slice slice) {}

    private final Store store;
    private final String program;
    private final String locality;
    private final Feed feed;
    private final List<Trigger> triggers = new ArrayList<>();
    private @Nullable Fetched fetched;

    FeedSource(Lane lane, World world) {
        Deployment deployment = lane.deployment();
        Text text = deployment.texts().newest();
        this.store = lane.source();
        this.program = deployment.plan().program();
        this.locality = Objects.requireNonNull(lane.flow().locality());
        this.feed = deployment.feed(locality, world);
        for (Step head : text.triggerHeads()) {
            if (text.source(head).name().equals(locality)) {
                triggers.add(new Trigger(Instance.start(text, head.index()), TriggerSource.pattern(head, world)));
            }
        }
    }

    @Override
    public long dueMillis(Transaction transaction) {
        return feed.dueMillis(position(transaction));
    }

    /** A broker that is slow to answer must not hold the store's write lock. */
    @Override
    public void prepare(int room) {
        String from = store.read(this::position);
        fetched = new Fetched(from, feed.read(from, new Limit(room, Budget.READ_BYTES)));
    }

    @Override
    public void fill(Transaction transaction, Machine machine, int room, long txid) {
        Fetched next = Objects.requireNonNull(fetched);
        // If it has moved, another copy of the program was quicker.
        if (position(transaction).equals(next.from())
                && !next.slice().position().equals(next.from())) {
            next.slice().entries().forEach(entry -> admit(entry, machine));
            transaction.cursors().move(program, locality, next.slice().position());
        }
    }

    private void admit(Feed.Entry entry, Machine machine) {
        Instance first = triggers.get(0).blank();
        if (entry instanceof Feed.Garbled garbled) {
            machine.refuse(first.copy(), garbled.input(), garbled.cause());
            return;
        }
        List<Value> tuple = ((Feed.Tuple) entry).fields();
        for (Trigger trigger : triggers) {
            if (trigger.pattern().matches(tuple)) {
                machine.admitMatched(trigger.blank().copy(), tuple);
                return;
            }
        }
        machine.refuse(first.copy(), Json.writeTuple(tuple), "no trigger on " + locality + " matches this tuple");
    }

    private String position(Transaction transaction) {
        return transaction.cursors().position(program, locality).orElseThrow(() -> Gap.restoredSource(store)
                .stop());
    }
}
