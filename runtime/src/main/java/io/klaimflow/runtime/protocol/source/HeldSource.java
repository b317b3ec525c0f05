package io.klaimflow.runtime.protocol.source;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.store.Buckets;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.ChangeColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The tuples that were held for keys which are free now.
 *
 * @param buckets those of the newest text's keys that it serves
 * @param otherTexts whether it serves the keys of older texts, whose tuples may have any key by now
 */
record HeldSource(Lane lane, Triggers triggers, Buckets buckets, boolean otherTexts) implements Source {
    @Override
    public long dueMillis(Transaction transaction) {
        return due(transaction, 1).isEmpty() ? Due.NEVER : Due.NOW;
    }

    @Override
    public void fill(Transaction transaction, TurnScheduler scheduler, long turn) {
        scheduler
                .triggerStarter()
                .startHeld(triggers.locality(), matcher(transaction), due(transaction, scheduler.room()));
    }

    private List<Keys.Row> due(Transaction transaction, int limit) {
        Keys.Owner owner = new Keys.Owner(lane.deployment().plan().program(), triggers.locality());
        ProgramTexts texts = lane.deployment().texts();
        List<Keys.Row> rows = new ArrayList<>();
        if (otherTexts && texts.all().size() > 1) {
            rows.addAll(transaction.keys().dueOfOtherTexts(owner, texts.newest().id(), limit));
        }
        if (buckets.mask() != 0 && rows.size() < limit) {
            rows.addAll(transaction.keys().due(owner, texts.newest().id(), buckets, limit - rows.size()));
        }
        return rows;
    }

    private Function<List<Value>, @Nullable Instance> matcher(Transaction transaction) {
        if (triggers.patterns().isEmpty()) {
            return triggers::match;
        }
        Space source = lane.deployment().texts().newest().locality(triggers.locality());
        if (source.kind() instanceof Locality.Changes changes) {
            ChangeColumns columns = InboxSource.columns(lane, source.name(), changes, transaction);
            return held -> triggers.match(columns.ofHeld(held));
        }
        return (source.isUserTable()
                        ? triggers.asRead(
                                transaction.rows(lane.deployment().plan().table(source)))
                        : triggers)::match;
    }
}
