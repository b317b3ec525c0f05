package io.klaimflow.runtime;

import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.activity.MissingFields;
import io.klaimflow.runtime.engine.Engine;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.error.ServiceOutage;
import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.plan.Planner;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.protocol.lane.Backoff;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RealEnvironment;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.takeover.DeployGuard;
import io.klaimflow.runtime.protocol.takeover.DrainDetector;
import io.klaimflow.runtime.protocol.takeover.Heartbeat;
import io.klaimflow.runtime.protocol.takeover.LaneJob;
import io.klaimflow.runtime.protocol.takeover.Takeover;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a program: it takes over from earlier runs, lets an engine carry its batches, and ends when drained or stopped. */
public final class Run {
    /** A store that cannot be opened for this long is more likely misspelt than down. */
    private static final Duration PATIENCE_AT_START = Duration.ofSeconds(10);

    private static final Duration FOR_EVER = Duration.ofNanos(Long.MAX_VALUE);
    private static final long MAX_RETRY_MILLIS = 1000;
    private static final long MIN_SCAN_PAUSE_MILLIS = 10;
    private static final long MAX_SCAN_PAUSE_MILLIS = 100;

    private static final String TAKEOVER = "takeover";

    private final String name;
    private final ProgramText text;
    private final Sites sites;
    private final RunOptions options;
    private final Supervisor supervisor;
    private final RunContext context;
    private final TimeStepper stepper;
    private final MissingFields missingFields;
    private volatile List<Lane> carried = List.of();

    public Run(String name, Program program, Sites sites, RunOptions options, Observer observer) {
        this.name = name;
        this.text = ProgramText.of(program);
        this.sites = sites;
        this.options = options;
        this.supervisor = new Supervisor(observer);
        RealEnvironment environment = new RealEnvironment();
        this.missingFields = environment.missingFields();
        this.stepper = new TimeStepper(environment, supervisor, options.advance());
        this.context = new RunContext(
                environment,
                supervisor,
                new FaultInjector(text, options.faults()),
                options.batch(),
                options.plan().checkpoint());
    }

    /** The plan that a run on new stores would use. It touches no store. */
    public static Plan preview(String name, Program program, Sites sites, PlanOptions options) {
        ProgramText text = ProgramText.of(program);
        Plan plan = Planner.plan(name, new ProgramTexts(List.of(text)), sites, site -> "", options);
        text.triggerHeads().forEach(head -> Triggers.pattern(head, Environment.real()));
        return plan;
    }

    /**
     * Checks what can be checked without touching a store.
     *
     * @throws Refusal if the run could not start
     */
    public Plan validate() {
        Plan plan = preview(name, text.program(), sites, options.plan());
        plan.prepareServices(sites.endpoints());
        return plan;
    }

    /**
     * Checks, without changing a store, that the start would undo no deploy and repeat no work. A takeover checks again.
     *
     * @throws Refusal if it would
     */
    public void checkDeploy() {
        patiently(PATIENCE_AT_START, () -> {
            guard(heartbeat(false)).check(usedSites(), context.observer());
            return true;
        });
    }

    /**
     * Blocks until the run is drained or stopped.
     *
     * @throws RunFailure if it cannot go on; so does a {@link StoreException}
     */
    public void execute(Engine engine) {
        Heartbeat heartbeat = heartbeat(false);
        Throwable failure = null;
        try (WebhookReceiver receiver = receiver()) {
            takeOver(heartbeat, () -> listen(receiver, heartbeat))
                    .ifPresentOrElse(lanes -> carry(engine, lanes), supervisor::rethrowFailure);
        } catch (RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            context.recorder().close();
            heartbeat.end(failure);
        }
    }

    /** Null for a drain, which only handles what has been delivered, and so can run beside a listener. */
    private @Nullable WebhookReceiver receiver() {
        return options.linger().isPresent()
                ? null
                : new WebhookReceiver(name, text.program(), sites, supervisor.observer(), supervisor::signalWork);
    }

    /** Another copy of the program may have the port: one that this run is about to replace, or one that it stands by for. */
    private void listen(@Nullable WebhookReceiver receiver, Heartbeat heartbeat) {
        if (receiver == null) {
            return;
        }
        try {
            receiver.listen();
        } catch (Refusal taken) {
            if (!heartbeat.hasOthers(sites.open(Sites.DEFAULT, true))) {
                throw taken;
            }
            supervisor
                    .observer()
                    .notice(taken.getMessage() + "; trying again, since another copy of " + name + " is running");
            receiver.listenWhenFree();
        }
    }

    /**
     * Puts the plan in force, and hands it to what starts its workers elsewhere. Until their own heartbeats come, this copy stands for
     * them: it is not removed, and only falls silent.
     */
    public void handOver(Consumer<Deployment> submit) {
        Heartbeat heartbeat = heartbeat(true);
        try {
            Optional<List<Lane>> lanes = takeOver(heartbeat, () -> {});
            supervisor.rethrowFailure();
            submit.accept(lanes.orElseThrow().get(0).deployment());
            heartbeat.fallSilent();
        } catch (RuntimeException e) {
            heartbeat.end(e);
            throw e;
        }
    }

    private Heartbeat heartbeat(boolean onCluster) {
        return new Heartbeat(name, text.id(), context, onCluster);
    }

    private DeployGuard guard(Heartbeat heartbeat) {
        return new DeployGuard(name, text, sites, options.intent(), heartbeat);
    }

    private List<String> usedSites() {
        Set<String> used =
                preview(name, text.program(), sites, options.plan()).sites().keySet();
        return sites.names().stream().filter(used::contains).toList();
    }

    /** Gives nothing if the run is stopped first.
     *
     * @param onceAdmitted runs when the stores are open and nothing speaks against the start, before any other run is disturbed
     */
    private Optional<List<Lane>> takeOver(Heartbeat heartbeat, Runnable onceAdmitted) {
        DeployGuard guard = guard(heartbeat);
        Takeover takeover = new Takeover(name, text, sites, options.plan(), context, guard);
        List<String> used = usedSites();
        try {
            return patiently(PATIENCE_AT_START, () -> {
                        used.forEach(site -> sites.open(site, true));
                        guard.check(used, context.observer());
                        onceAdmitted.run();
                        return true;
                    })
                    .flatMap(opened -> patiently(FOR_EVER, takeover::complete));
        } catch (Takeover.Stopped stopped) {
            return Optional.empty();
        } finally {
            context.troubles().clear(TAKEOVER);
        }
    }

    /** The fields that this run has asked for so far, and never found. */
    public List<MissingFields.Finding> missingFields() {
        return missingFields.in(text.program());
    }

    /** Asks for a clean stop. Any thread may call it, at any time. */
    public void stop() {
        supervisor.stop();
    }

    private void carry(Engine engine, List<Lane> lanes) {
        LaneJob job = new LaneJob(lanes, context).recorded();
        carried = lanes;
        Engine.Running running = engine.start(job);
        // A drain waits for nobody else.
        List<Store.Watch> watches = options.linger().isEmpty() ? job.watchStores() : List.of();
        boolean drained = false;
        ServiceOutage outage = null;
        try {
            stepper.run(lanes, context, options.linger().isPresent());
            drained = awaitEnd();
        } catch (ServiceOutage e) {
            outage = e;
        } finally {
            supervisor.stop();
            running.close();
            watches.forEach(Store.Watch::close);
        }
        supervisor.rethrowFailure();
        if (drained) {
            job.pruneHistories();
        } else {
            finishInFlight(job);
            supervisor.rethrowFailure();
        }
        if (outage != null) {
            throw outage;
        }
    }

    /** The same content may be loaded again from now on. */
    private void forgetLoads() {
        sites.opened()
                .forEach(store ->
                        store.execute(transaction -> transaction.catalog().forgetLoads(name)));
    }

    /** Says whether it is a drain that ends the run. */
    private boolean awaitEnd() {
        if (options.linger().isEmpty()) {
            new UnmatchedWatch(text, sites, supervisor).watch();
            return false;
        }
        return awaitDrain(options.linger().get());
    }

    /**
     * Waits until nothing can move, and says whether that came before the run's end. Any thread may call it, once the engine has started.
     *
     * @throws ServiceOutage if only failing calls are left; the run goes on
     */
    public boolean awaitDrain(Duration linger) {
        DrainDetector drain = new DrainDetector(carried, context, linger);
        long pauseMillis = MIN_SCAN_PAUSE_MILLIS;
        while (!supervisor.awaitEnd(pauseMillis)) {
            long startNanos = System.nanoTime();
            try {
                if (stepper.isDone() && drain.isDrained()) {
                    forgetLoads();
                    return true;
                }
                drain.outage().ifPresent(message -> {
                    throw new ServiceOutage(message);
                });
            } catch (StoreException.Outage outage) {
                supervisor.report(outage);
            }
            // The more that asking costs, the less often it is done.
            long spentMillis = TimeUnit.NANOSECONDS.toMillis(50 * (System.nanoTime() - startNanos));
            pauseMillis = Math.min(Math.max(MIN_SCAN_PAUSE_MILLIS, spentMillis), MAX_SCAN_PAUSE_MILLIS);
        }
        return false;
    }

    /** So that after a clean stop each tuple is in a space, and none only in a journal. */
    private void finishInFlight(LaneJob job) {
        try {
            job.finish();
        } catch (StoreException.Outage outage) {
            supervisor.observer().notice(outage.getMessage() + "; the next run finishes the batches in flight");
        }
    }

    /** Tries through outages. Gives nothing if the run is stopped meanwhile. */
    private <T> Optional<T> patiently(Duration patience, Supplier<T> work) {
        long startNanos = System.nanoTime();
        Backoff backoff = new Backoff(MAX_RETRY_MILLIS);
        do {
            try {
                return Optional.of(work.get());
            } catch (StoreException.Outage outage) {
                if (System.nanoTime() - startNanos > patience.toNanos()) {
                    throw outage;
                }
                context.report(TAKEOVER, outage);
            }
        } while (!supervisor.awaitEnd(backoff.nextMillis()));
        return Optional.empty();
    }
}
