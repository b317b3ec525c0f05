package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.runtime.history.HistoryPruner;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.audit.HistoryRule;

/** Prunes a program's histories beside its run, and for half of the time at most. */
final class HistoryUpkeep {
    private static final long FIRST_PAUSE_MILLIS = 1000;
    private static final long PAUSE_MILLIS = 10_000;

    private final Deployment deployment;
    private final RunContext context;
    private final HistoryPruner pruner;
    private volatile boolean isRuleNoted;

    HistoryUpkeep(Deployment deployment, RunContext context) {
        this.deployment = deployment;
        this.context = context;
        this.pruner = new HistoryPruner(
                deployment.stores().values().stream().distinct().toList());
    }

    /** It ends with the run. */
    void start() {
        noteRule();
        Thread thread = new Thread(this::run, "klaim-history");
        thread.setDaemon(true);
        thread.start();
    }

    private void run() {
        long pauseMillis = FIRST_PAUSE_MILLIS;
        while (!context.supervisor().awaitEnd(pauseMillis)) {
            long beganMillis = context.environment().elapsedMillis();
            pauseMillis = pruneSome(cutoff()) ? context.environment().elapsedMillis() - beganMillis : PAUSE_MILLIS;
        }
    }

    /** A program that is only ever drained has no other time for this. */
    void finish() {
        long cutoff = cutoff();
        boolean isMore = true;
        while (isMore) {
            isMore = pruneSome(cutoff);
        }
    }

    private long cutoff() {
        return context.environment().nowMillis() - deployment.history().keep().toMillis();
    }

    private synchronized boolean pruneSome(long cutoff) {
        noteRule();
        try {
            return pruner.prune(deployment.plan().program(), cutoff);
        } catch (StoreException failure) {
            // Another copy came first, or the stages meet the same and report it.
            return false;
        }
    }

    /** So that commands can say what they will not find. */
    private void noteRule() {
        Store home = deployment.store(Sites.DEFAULT);
        String program = deployment.plan().program();
        try {
            if (!isRuleNoted
                    && !home.read(transaction -> transaction.histories().rule(program))
                            .orElse(HistoryRule.DEFAULT)
                            .equals(deployment.history())) {
                home.execute(transaction -> transaction.histories().setRule(program, deployment.history()));
            }
            isRuleNoted = true;
        } catch (StoreException failure) {
            // It is tried again with the next pruning.
        }
    }
}
