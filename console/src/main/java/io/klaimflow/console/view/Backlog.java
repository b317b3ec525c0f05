package io.klaimflow.console.view;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.model.Count;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a flow's source has before it.
 *
 * @param count null if the stores cannot tell, as for a clock or a topic
 * @param due whether a running source would be moving now
 */
record Backlog(@Nullable Count count, boolean due) {
    static final Backlog UNKNOWN = new Backlog(null, false);
    private static final Limit COUNTED = new Limit(1000, 1 << 20);

    /** Many matches are taken to be all of their space. */
    static Backlog ofTrigger(Transaction tx, Plan plan, ProgramText text, Flow flow) {
        Triggers triggers = new Triggers(
                text.source(text.at(flow.source().actions().get(0).position())).name(), text, Environment.real());
        Space space = text.source(triggers.blank().step);
        List<Pattern> matching = triggers.patterns().stream()
                .filter(pattern -> space.isUserTable()
                        ? tx.rows(plan.table(space)).canClaim(pattern)
                        : tx.spaces().canClaim(space, pattern))
                .toList();
        if (matching.isEmpty()) {
            return new Backlog(Count.exactly(0), false);
        } else if (space.isUserTable()) {
            return new Backlog(new Count(1, Count.Precision.AT_LEAST), true);
        }
        Set<Long> rows = new HashSet<>();
        for (Pattern pattern : matching) {
            Page<Spaces.Row> matches = tx.spaces().search(space, pattern, Seek.START, Long.MAX_VALUE, COUNTED);
            if (matches.more()) {
                return new Backlog(new Count(tx.spaces().size(space).value(), Count.Precision.ABOUT), true);
            }
            matches.rows().forEach(row -> rows.add(row.id()));
        }
        return new Backlog(Count.exactly(rows.size()), true);
    }

    static Backlog ofInbox(Transaction tx, Inbox inbox) {
        if (tx.inboxes().all().stream().noneMatch(listed -> listed.inbox().equals(inbox))) {
            return UNKNOWN;
        }
        Count count = tx.inboxes().size(inbox);
        return new Backlog(count, count.value() > 0);
    }

    /** Those that a tuple or a timer is about to wake are not counted. */
    static Backlog ofResume(Transaction tx, String program, long ready, long now) {
        boolean waking = !tx.spaces().arrivals(program, 1).isEmpty()
                || tx.waiters().nextDeadline(program).orElse(Long.MAX_VALUE) <= now;
        return new Backlog(Count.exactly(ready), ready > 0 || waking);
    }

    /** A run renews the leases of its calls, so while one holds, slow calls are no stall. */
    static Backlog ofCalls(Transaction tx, String program, String service, long calling) {
        long now = tx.nowMillis();
        boolean due = tx.calls().nextDue(program, service).orElse(Long.MAX_VALUE) <= now;
        return new Backlog(Count.exactly(calling), due && !tx.calls().anyLeased(program, now));
    }
}
