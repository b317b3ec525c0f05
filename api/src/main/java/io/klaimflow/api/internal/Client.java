package io.klaimflow.api.internal;

import io.klaimflow.api.HistoryEvent;
import io.klaimflow.api.InstanceSummary;
import io.klaimflow.api.Klaimflow;
import io.klaimflow.api.Program;
import io.klaimflow.api.RefusalException;
import io.klaimflow.api.Space;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.admin.HistoryAdmin;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.protocol.takeover.DeployGuard;
import io.klaimflow.runtime.site.Endpoints;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.sql.SpaceWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The API over some sites. */
final class Client implements Klaimflow {
    private static final int MOST_FOUND = 1000;

    private final Sites sites;
    private final SpaceAdmin tuples;
    private final Lifetime lifetime = new Lifetime();

    /** By table, so all fresh spaces have one. */
    private final Map<String, SpaceWriter> writers = new ConcurrentHashMap<>();

    private final List<ProgramRun> runs = new ArrayList<>();
    private boolean closing;

    /** Connects to nothing yet. The sites are closed with this. */
    Client(Sites sites) {
        this.sites = sites;
        this.tuples = new SpaceAdmin(sites);
    }

    @Override
    public Space space(String name) {
        var table = SpaceRef.of(Naming.space(name)).space();
        Endpoints others = sites.endpoints();
        if (others.services().containsKey(name)
                || others.topics().containsKey(name)
                || others.tables().containsKey(name)) {
            throw new RefusalException(name + " is no space: its site is a service, a topic or a table", null);
        }
        SpaceWriter writer = lifetime.call(
                () -> writers.computeIfAbsent(table.name(), unseen -> SpaceWriter.of(tuples.create(name), table)));
        return new StoredSpace(name, tuples, writer, lifetime);
    }

    @Override
    public ProgramRun start(Program given, io.klaimflow.api.RunOptions chosen) {
        CompiledProgram program = CompiledProgram.of(given);
        PlanOptions usual = PlanOptions.DEFAULT;
        RunOptions options = new RunOptions(
                new PlanOptions(usual.fuse(), usual.guarantee(), usual.checkpoint(), chosen.lanes()),
                chosen.batch(),
                Optional.empty(),
                chosen.advance(),
                List.of(),
                new DeployGuard.Intent(chosen.rollback(), chosen.isNew()));
        requireServices(program);

        ProgramRun run = keep(new ProgramRun(program, sites, lifetime, options, chosen.linger()));
        run.start();
        return run;
    }

    @Override
    public List<InstanceSummary> find(Object value) {
        String text = value instanceof String string
                ? string
                : PlainValues.json(
                        PlainValues.plain(PlainValues.tuple(List.of(value))).get(0));
        return lifetime.call(() -> new HistoryAdmin(sites).find(text, null, MOST_FOUND)).stream()
                .map(found -> new InstanceSummary(
                        found.id(),
                        found.program(),
                        InstanceSummary.State.valueOf(found.state().name()),
                        found.at().line().number(),
                        PlainValues.plain(found.tuple()),
                        Instant.ofEpochMilli(found.startedMillis())))
                .toList();
    }

    @Override
    public List<HistoryEvent> history(String id) {
        return lifetime.call(() -> new HistoryAdmin(sites).history(id)).stream()
                .flatMap(story -> story.entries().stream())
                .map(entry -> new HistoryEvent(
                        Instant.ofEpochMilli(entry.atMillis()),
                        entry.kind(),
                        entry.line().number(),
                        entry.action(),
                        PlainValues.plain(entry.values()),
                        entry.detail()))
                .toList();
    }

    /** The runtime's own refusal speaks of flags and files. */
    private void requireServices(CompiledProgram program) {
        for (Locality locality : program.code().localities().values()) {
            if (locality.kind() instanceof Locality.Service
                    && !sites.endpoints().services().containsKey(locality.name())) {
                throw new RefusalException(
                        locality.line() + (locality.line().file() == null ? " of " + program.name() : "")
                                + " declares the service " + locality.name()
                                + ", so the builder needs service(\"" + locality.name()
                                + "\", ...) or a service's URL in site(\""
                                + locality.name() + "\", ...)",
                        null);
            }
        }
    }

    private synchronized ProgramRun keep(ProgramRun run) {
        if (closing) {
            throw Lifetime.closed();
        }
        runs.removeIf(ProgramRun::isSpent);
        runs.add(run);
        return run;
    }

    @Override
    public void close() {
        List<ProgramRun> open;
        synchronized (this) {
            if (closing) {
                return;
            }
            closing = true;
            open = List.copyOf(runs);
        }
        open.forEach(ProgramRun::stop);
        List<RuntimeException> failures = new ArrayList<>();
        // The runs first, since their services may use spaces until their calls have ended.
        open.forEach(run -> attempt(run::close, failures));
        attempt(() -> lifetime.end(sites::close), failures);
        if (!failures.isEmpty()) {
            failures.stream().skip(1).forEach(failures.get(0)::addSuppressed);
            throw failures.get(0);
        }
    }

    private static void attempt(Runnable closing, List<RuntimeException> failures) {
        try {
            closing.run();
        } catch (RuntimeException e) {
            failures.add(ApiFailures.translated(e));
        }
    }
}
