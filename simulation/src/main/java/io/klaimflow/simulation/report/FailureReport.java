package io.klaimflow.simulation.report;

import io.klaimflow.lang.Diagnostic;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.testing.TestSuite;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.activity.MissingFields;
import io.klaimflow.runtime.admin.StoreAccess;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.instance.ValueCache;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Waiters;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers why a test has failed, and then what may explain it. Each entry begins with its file and line. */
public final class FailureReport {
    private static final int SHOWN_ENTRIES = 10;
    private static final int SHOWN_TUPLES = 3;
    private static final int LINE_CHARS = 500;

    private final Store store;
    private final StoredTuples tuples;
    private final String file;
    private final TestSuite suite;
    private final SourceLine heading;
    private final ProgramText program;
    private final ProgramText test;
    private final List<String> causes = new ArrayList<>();
    private final List<String> details = new ArrayList<>();

    /** @param file the path of the test file, as it is shown */
    public FailureReport(
            Store store, String file, TestSuite suite, TestSuite.Case played, ProgramText program, ProgramText test) {
        this.store = store;
        this.tuples = new StoredTuples(store);
        this.file = file;
        this.suite = suite;
        this.heading = new SourceLine(null, played.line());
        this.program = program;
        this.test = test;
    }

    public boolean hasCause() {
        return !causes.isEmpty();
    }

    public void cause(String text) {
        cause(null, text);
    }

    /** @param line null for that of the test's name */
    public void cause(@Nullable SourceLine line, String text) {
        causes.add(entry(line == null ? heading : line, text, List.of()));
    }

    /** The test's action at that position has done what the outside cannot. */
    public void misuse(int position, String text) {
        cause(lineOf(test.at(position)), "error: " + text);
    }

    /** For a program at rest, where any tuple at a trigger's source is one that no trigger matches. */
    public void stuck(String text) {
        cause(text);
        for (Step head : program.triggerHeads()) {
            Space source = program.source(head);
            List<List<Value>> left = source.isStored()
                            && program.triggerHeads(source.name()).get(0).index() == head.index()
                    ? tuples.in(new SpaceRef(source, null))
                    : List.of();
            if (!left.isEmpty()) {
                details.add(entry(
                        lineOf(head), "no trigger matches what is left in " + source.name(), some("tuple", left)));
            }
        }
    }

    /** Says whether there is any. */
    public boolean addDeadLetters() {
        List<DeadLetters.Row> rows =
                store.read(transaction -> transaction.dead().list(0, StoreAccess.PAGE));
        for (DeadLetters.Row row : rows) {
            DeadLetters.Letter letter = row.letter();
            Instance dead = restore(letter.instance());
            List<String> facts = new ArrayList<>(List.of(fact("action", dead.step.source())));
            String bindings = dead.visibleBindings().entrySet().stream()
                    .filter(binding -> !TestSuite.isRequestId(binding.getKey()))
                    .map(binding -> binding.getKey() + "=" + Json.write(binding.getValue()))
                    .collect(Collectors.joining(" "));
            if (!bindings.isEmpty()) {
                facts.add(fact("bindings", bindings));
            }
            if (letter.refused() != null) {
                facts.add(fact("input", letter.refused()));
            }
            causes.add(entry(
                    new SourceLine(lineOf(dead.step).file(), letter.line()),
                    (isOfTest(letter.instance()) ? "error: " : "dead letter: ") + letter.cause(),
                    facts));
        }
        return !rows.isEmpty();
    }

    /** Those of the test come first. Of the instances at one action, the oldest stands for all. */
    public void addWaiters() {
        Map<List<Object>, List<StoredInstance>> byAction = StoreAccess.rows(
                        store,
                        (transaction, after) -> transaction.waiters().list(after, StoreAccess.PAGE),
                        Waiters.Row::id)
                .map(row -> row.waiter().instance())
                .sorted(Comparator.comparing(this::owner).thenComparingInt(StoredInstance::position))
                .collect(Collectors.groupingBy(
                        waiter -> List.of(owner(waiter), waiter.position()), LinkedHashMap::new, Collectors.toList()));
        List<String> entries = new ArrayList<>();
        for (List<StoredInstance> group : byAction.values()) {
            Owner owner = owner(group.get(0));
            Instance oldest = restore(group.get(0));
            String who = group.size() == 1
                    ? owner.shown + " waits at "
                    : group.size() + " instances of " + owner.shown + " wait at ";
            if (oldest.awaited().isEmpty()) {
                entries.add(entry(lineOf(oldest.step), who + oldest.step.source(), List.of()));
            }
            for (Instance.Awaited awaited : oldest.awaited()) {
                entries.add(entry(
                        lineOf(awaited.step()), who + awaited.step().source(), facts(awaited, owner == Owner.TEST)));
            }
        }
        details.addAll(0, cut(entries));
    }

    private enum Owner {
        TEST("the test"),
        PROGRAM("the program"),
        EVAL("the test's eval");

        final String shown;

        Owner(String shown) {
            this.shown = shown;
        }
    }

    private Owner owner(StoredInstance instance) {
        return !isOfTest(instance) ? Owner.PROGRAM : instance.parent() == null ? Owner.EVAL : Owner.TEST;
    }

    private List<String> facts(Instance.Awaited awaited, boolean withTuples) {
        Template template = awaited.op().template();
        Pattern wanted = new Pattern(
                template.shape(), awaited.target().unwrap(awaited.pattern().key()));
        // The id of a request is the runner's own.
        int first = holdsRequests(awaited.space()) ? 1 : 0;
        List<String> fields = spell(template, wanted.key());
        List<String> facts = new ArrayList<>(
                List.of(fact("template", "(" + String.join(", ", fields.subList(first, fields.size())) + ")")));
        if (withTuples) {
            List<List<Value>> nearest = StoredTuples.nearestFirst(tuples.in(awaited.target()), wanted).stream()
                    .map(tuple -> tuple.subList(first, tuple.size()))
                    .toList();
            facts.addAll(nearest.isEmpty() ? List.of(fact("nearest", "nothing is there")) : some("nearest", nearest));
        }
        return facts;
    }

    private boolean holdsRequests(Space space) {
        return test.localities().stream()
                .filter(locality -> locality.kind() instanceof Locality.Service)
                .anyMatch(service -> Objects.requireNonNull(suite.standIns().get(service.name()))
                        .sent()
                        .equals(space.name()));
    }

    private static List<String> spell(Template template, List<Value> key) {
        Iterator<Value> actuals = key.iterator();
        Map<Integer, String> formals = new HashMap<>();
        template.formals().forEach(formal -> formals.put(formal.field(), "!" + formal.name()));
        List<String> fields = new ArrayList<>();
        for (FieldRule rule : template.shape().rules()) {
            String formal = formals.getOrDefault(fields.size(), "_");
            fields.add(
                    switch (rule) {
                        case ACTUAL -> Json.write(actuals.next());
                        case ANY -> formal;
                        default -> formal + ":" + rule.name().toLowerCase(Locale.ROOT);
                    });
        }
        return fields;
    }

    public void addUnanswered(String service, List<List<Value>> requests) {
        if (!requests.isEmpty()) {
            SourceLine line = Objects.requireNonNull(test.program().localities().get(service))
                    .line();
            details.add(entry(line, service + " has not replied", some("request", requests)));
        }
    }

    public void addMissingFields(List<MissingFields.Finding> findings) {
        details.addAll(cut(findings.stream()
                .map(finding -> entry(finding.line(), finding.describe(), List.of()))
                .toList()));
    }

    /** It is harmless in a terminal, and has no line end after its last line. */
    public String text(Instant now) {
        return Stream.of(cut(causes), details, List.of("The test's clock stands at " + now + "."))
                .flatMap(List::stream)
                .collect(Collectors.joining("\n"));
    }

    private static List<String> cut(List<String> entries) {
        return entries.size() <= SHOWN_ENTRIES
                ? entries
                : Stream.concat(entries.stream().limit(SHOWN_ENTRIES), Stream.of("and more of the same kind"))
                        .toList();
    }

    private static List<String> some(String label, List<List<Value>> all) {
        List<String> facts = new ArrayList<>();
        all.stream()
                .limit(SHOWN_TUPLES)
                .forEach(tuple -> facts.add(fact(facts.isEmpty() ? label : "", Json.writeTuple(tuple))));
        if (all.size() > SHOWN_TUPLES) {
            facts.add(fact("", "and more"));
        }
        return facts;
    }

    private static String fact(String label, String text) {
        return String.format(Locale.ROOT, "  %-8s  %s", label, text);
    }

    private String entry(SourceLine line, String text, List<String> facts) {
        String place = Terminals.harmless(Diagnostic.path(file, line.file()) + ":" + line.number() + ": ");
        return Stream.concat(Stream.of(text), facts.stream())
                .map(each -> Terminals.harmless(Values.clip(each, LINE_CHARS)))
                .collect(Collectors.joining("\n", place, ""));
    }

    private SourceLine lineOf(Step step) {
        return test.program().lineOf(step);
    }

    private boolean isOfTest(StoredInstance instance) {
        return instance.text().equals(test.id());
    }

    private Instance restore(StoredInstance stored) {
        return store.read(transaction -> Instance.restore(
                stored, isOfTest(stored) ? test : program, SharedValues.of(transaction, new ValueCache())));
    }
}
