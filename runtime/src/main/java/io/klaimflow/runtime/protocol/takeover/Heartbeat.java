package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.error.Gap;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.store.Copies;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells the default store every few seconds that this copy of a program is running, and what keeps it from working. */
public final class Heartbeat {
    private static final long BEAT_MILLIS = 5000;
    private static final long RETRY_MILLIS = 1000;
    private static final long LAST_BEAT_MILLIS = 2000;
    private static final int TROUBLE_CHARS = 1000;

    private final String id = UUID.randomUUID().toString();
    private final String program;
    private final String text;
    private final RunContext context;
    private final boolean onCluster;
    private final CountDownLatch ending = new CountDownLatch(1);
    private volatile @Nullable Thread thread;
    private volatile @Nullable Throwable failure;

    /** By the store's clock. */
    private volatile long lastBeatMillis;

    public Heartbeat(String program, String text, RunContext context, boolean onCluster) {
        this.program = program;
        this.text = text;
        this.context = context;
        this.onCluster = onCluster;
    }

    /**
     * An outage silences copies that are alive. So before one of these is taken for gone, it gets the time to show itself, now that
     * the store answers.
     */
    static void awaitLateBeats(Store store, String program, Predicate<Copies.Copy> matters, Consumer<String> notice) {
        Supplier<List<Copies.Copy>> silent = () -> store.read(transaction -> {
            long now = transaction.nowMillis();
            List<Copies.Copy> unended = transaction.copies().of(program).stream()
                    .filter(matters.and(copy -> !copy.ended()))
                    .toList();
            return unended.stream().anyMatch(copy -> copy.isRunning(now)) ? List.of() : unended;
        });
        silent.get().stream()
                .findFirst()
                .ifPresent(copy -> notice.accept(
                        copy.process() + " has run " + program + " and is silent; waiting a moment to hear from it"));
        try {
            for (long waited = 0;
                    waited <= BEAT_MILLIS + RETRY_MILLIS && !silent.get().isEmpty();
                    waited += RETRY_MILLIS) {
                Thread.sleep(RETRY_MILLIS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    public boolean hasOthers(Store store) {
        return !store.read(this::others).isEmpty();
    }

    /** The program's other copies that are running. */
    List<Copies.Copy> others(Transaction transaction) {
        long now = transaction.nowMillis();
        return transaction.copies().of(program).stream()
                .filter(copy -> copy.isRunning(now) && !copy.id().equals(id))
                .toList();
    }

    /** Makes the copy known, in the transaction that lets it start. */
    void register(Transaction transaction) {
        long now = transaction.nowMillis();
        Copies copies = transaction.copies();
        copies.of(program).stream()
                .filter(copy -> !copy.isRunning(now) || copy.id().equals(id))
                .forEach(copy -> copies.remove(copy.id()));
        copies.add(new Copies.Copy(id, program, text, process(), onCluster, now, now, null, Map.of(), false));
        lastBeatMillis = now;
    }

    /** From where the system has it at hand, since asking the JDK for the host's name can wait for a name server. */
    private static String process() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip() + ":"
                    + ProcessHandle.current().pid();
        } catch (IOException notLinux) {
            return System.getenv().getOrDefault("HOSTNAME", "localhost") + ":"
                    + ProcessHandle.current().pid();
        }
    }

    /** A second call does nothing. */
    void start(Store store) {
        if (thread == null) {
            Thread own = new Thread(() -> run(store), "klaim-heartbeat");
            own.setDaemon(true);
            own.start();
            thread = own;
        }
    }

    /**
     * Removes the copy, unless the store is slow to answer.
     *
     * @param cause if not null, the copy stays as one that has ended by this
     */
    public void end(@Nullable Throwable cause) {
        failure = cause;
        ending.countDown();
        Thread own = thread;
        try {
            if (own != null) {
                own.join(LAST_BEAT_MILLIS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Ends the heartbeat, and leaves the copy to count as running until it has been silent for long enough. */
    public void fallSilent() {
        Optional.ofNullable(thread).ifPresent(Thread::interrupt);
    }

    private void run(Store store) {
        try {
            long pause = lastBeatMillis == 0 ? 0 : BEAT_MILLIS;
            while (!ending.await(pause, TimeUnit.MILLISECONDS)) {
                pause = write(store, transaction -> beat(store, transaction)) ? BEAT_MILLIS : RETRY_MILLIS;
            }
            write(store, this::lastBeat);
        } catch (InterruptedException interrupted) {
            // The copy counts as gone once it has been silent for long enough.
        }
    }

    private static boolean write(Store store, Consumer<Transaction> work) {
        try {
            store.execute(work);
            return true;
        } catch (StoreException failure) {
            // The stages meet the same, and report it.
            return false;
        }
    }

    private void beat(Store store, Transaction transaction) {
        long now = transaction.nowMillis();
        if (!transaction.catalog().gaps(program).getOrDefault(Gap.LOST_COMMITS, true)) {
            context.supervisor().abort(Gap.lostCommits(store.address()).stop());
        }
        Optional<String> trouble =
                context.supervisor().failure().map(Heartbeat::describe).or(context.troubles()::lasting);
        Map<String, String> servicesDown = new TreeMap<>();
        context.breakers().values().forEach(breaker -> breaker.outage()
                .ifPresent(outage -> servicesDown.put(outage.getKey(), shown(outage.getValue()))));
        boolean isKnown =
                transaction.copies().beat(id, now, trouble.map(Heartbeat::shown).orElse(null), servicesDown, false);
        // A row that went after a silence comes back. One that a command has removed does not.
        if (!isKnown
                && now - lastBeatMillis >= Copies.SILENCE_MILLIS
                && transaction.catalog().text(program, text).isPresent()) {
            register(transaction);
        } else if (isKnown) {
            lastBeatMillis = now;
        }
    }

    private void lastBeat(Transaction transaction) {
        Throwable cause = failure;
        long now = transaction.nowMillis();
        if (cause != null) {
            transaction.copies().beat(id, now, shown(describe(cause)), Map.of(), true);
        } else {
            transaction.copies().of(program).stream()
                    .filter(copy -> copy.id().equals(id) || !copy.isRunning(now))
                    .forEach(copy -> transaction.copies().remove(copy.id()));
        }
    }

    /** Only these messages are known to hold no secret. */
    private static String describe(Throwable cause) {
        return cause instanceof RunFailure || cause instanceof Refusal || cause instanceof StoreException
                ? String.valueOf(cause.getMessage())
                : "an internal error, " + cause.getClass().getSimpleName();
    }

    private static String shown(String trouble) {
        return Terminals.harmless(Values.clip(trouble, TROUBLE_CHARS));
    }
}
