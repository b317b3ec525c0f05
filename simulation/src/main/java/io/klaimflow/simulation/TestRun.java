package io.klaimflow.simulation;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.testing.TestSuite;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.simulation.report.FailureReport;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * One run of a test, as a second program on the store of the first. The test gets a turn only while the program is at rest, and
 * time passes only while both are.
 */
final class TestRun implements AutoCloseable {
    private static final String PROGRAM = "program";
    private static final String TEST = "test";
    private static final List<String> BOTH = List.of(PROGRAM, TEST);
    private static final Duration LONGEST = Duration.ofDays(400);

    /** Longer than the lease of a call. */
    private static final long LEASES_END_MILLIS = 60_000;

    /** What the books keep of a tuple or an instance, beside its text. */
    private static final int POSTING_BYTES = 200;

    private final TestRunner.WorkLimit limit;
    private final TestClock clock;
    private final SimulatedSites sites;
    private final ScratchStore scratch;
    private final TestParty program;
    private final TestParty test;
    private final Map<String, PlayedService> services = new LinkedHashMap<>();
    private final List<PlayedTopic> topics = new ArrayList<>();

    /** Each passes on the changes or deliveries that the test has put. */
    private final List<Runnable> inboxes = new ArrayList<>();

    private final FailureReport report;
    private int postings;
    private long bytes;

    TestRun(TestSuite suite, TestSuite.Case played, String file, TestRunner.WorkLimit limit) {
        this.limit = limit;
        this.clock = new TestClock(TestRunner.START, limit.steps());
        this.sites = new SimulatedSites(
                new SimulatedProgram(
                        PROGRAM, played.code(), Map.of(), Map.of(), List.of(), TestRunner.START, TurnLimits.DEFAULT),
                new FaultSchedule(clock, () -> {}),
                new ScratchFiles());
        this.scratch = sites.storeOf(TestSuite.ENDED);
        this.program = new TestParty(PROGRAM, suite.program(), sites, clock);
        this.test = new TestParty(TEST, played.code(), sites, clock);
        this.report = new FailureReport(scratch.store(), file, suite, played, program.text, test.text);
        suite.standIns().forEach((name, spaces) -> {
            if (sites.services.containsKey(name)) {
                services.put(name, new PlayedService(name, spaces, sites, clock, BOTH));
            } else if (Objects.requireNonNull(played.code().localities().get(name))
                            .kind()
                    instanceof Locality.Inbound kind) {
                inboxes.add(() -> sites.take(new Space(spaces.given()), any -> true)
                        .forEach(given -> sites.deliver(name, kind, given.subList(1, given.size()))
                                .ifPresent(misfit -> report.misuse(
                                        ((Value.Num) given.get(0)).value().intValueExact(), misfit))));
            } else {
                topics.add(new PlayedTopic(sites.topic(name), spaces, sites));
            }
        });
        sites.played.putAll(services);
        // The test decides whether a request has an effect. A call that is lost or repeated still shows, as its
        // instance.
        sites.effects.countsCalls = false;
    }

    /** The points of the program's commits are numbered from 1. */
    void crashAt(long point) {
        program.schedule.crashAtPoint = point;
    }

    long points() {
        return program.schedule.points();
    }

    /** Gives the report if the test fails. */
    Optional<String> play() {
        try {
            playToEnd();
        } catch (TestClock.TooManySteps endless) {
            overLimit(String.format(Locale.ROOT, "%,d steps", limit.steps()));
        }
        if (!report.hasCause()) {
            return Optional.empty();
        }
        report.addWaiters();
        services.forEach((name, service) -> report.addUnanswered(name, service.unanswered()));
        report.addMissingFields(clock.missingFields.in(program.text.program()));
        return Optional.of(report.text(Instant.ofEpochMilli(clock.nowMillis())));
    }

    private void playToEnd() {
        long endMillis = TestRunner.START.plus(LONGEST).toEpochMilli();
        while (!report.hasCause() && isWithinLimit()) {
            clock.beginRound();
            if (programMoves() || report.addDeadLetters() || testMoves()) {
                continue;
            }
            if (scratch.store().read(transaction -> transaction.spaces().count(new Space(TestSuite.ENDED))) > 0) {
                return;
            }
            long due = dueMillis();
            if (due > endMillis) {
                report.stuck(
                        due == Due.NEVER
                                ? "the test still waits, and nothing can move"
                                : "the test still waits after " + LONGEST.toDays() + " days");
            }
            if (due != Due.NEVER) {
                clock.advance(Math.max(clock.nowMillis() + 1, Math.min(due, endMillis)) - clock.nowMillis());
            }
        }
    }

    private boolean programMoves() {
        boolean moved = program.round();
        if (program.hasCrashed()) {
            // The next run takes up the calls in flight at once. Those that wait for a retry are due when they were.
            clock.advanceStore(LEASES_END_MILLIS);
            scratch.store()
                    .execute(transaction ->
                            BOTH.forEach(name -> transaction.calls().hasten(name, -LEASES_END_MILLIS)));
        }
        return followSent() || moved;
    }

    private boolean testMoves() {
        if (!test.round()) {
            return false;
        }
        services.values().forEach(service -> service.passReplies(report::misuse));
        topics.forEach(topic -> topic.feed(report::misuse));
        inboxes.forEach(Runnable::run);
        followSent();
        return true;
    }

    /** Says whether that has ended an attempt at a call. */
    private boolean followSent() {
        topics.forEach(PlayedTopic::showSent);
        boolean anyEnded = false;
        for (PlayedService service : services.values()) {
            anyEnded |= service.followCalls();
        }
        return anyEnded;
    }

    private long dueMillis() {
        LongStream attempts = BOTH.stream()
                .flatMapToLong(name ->
                        scratch.store().read(transaction -> transaction.calls().nextAttempt(name)).stream())
                .map(due -> due - clock.storeMillis() + clock.nowMillis());
        return LongStream.concat(attempts, services.values().stream().mapToLong(PlayedService::dueMillis))
                .reduce(Math.min(program.dueMillis(), test.dueMillis()), Math::min);
    }

    private boolean isWithinLimit() {
        for (; postings < scratch.postings().size(); postings++) {
            bytes += POSTING_BYTES
                    + scratch.postings().get(postings).account().content().length();
        }
        if (program.schedule.points() + test.schedule.points() > 2L * limit.commits()) {
            overLimit(String.format(Locale.ROOT, "%,d commits", limit.commits()));
        } else if (bytes > limit.bytes()) {
            overLimit((limit.bytes() >> 20) + " MiB of tuples and instances");
        }
        return !report.hasCause();
    }

    private void overLimit(String amount) {
        report.cause(
                "the test has not ended within the limit of " + amount
                        + "; look for a loop that never rests, or for a clock or timer that is due too often for so long a test");
        report.addDeadLetters();
    }

    /** After a test has passed: gives a report if anything was repeated or lost. */
    Optional<String> audit() {
        List<StoredInstance> calling = services.values().stream()
                .flatMap(service -> service.rows().stream())
                .map(Calls.Row::instance)
                .toList();
        for (Violation violation : sites.violations(calling)) {
            report.cause(
                    violation.line(),
                    (violation.kind() == Violation.Kind.REPEAT ? "repeated " : "lost ") + violation.action() + ": "
                            + violation.tuple());
        }
        return report.hasCause() ? Optional.of(report.text(Instant.ofEpochMilli(clock.nowMillis()))) : Optional.empty();
    }

    @Override
    public void close() {
        sites.close();
    }
}
