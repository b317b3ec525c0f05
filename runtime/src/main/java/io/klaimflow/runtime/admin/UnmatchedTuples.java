package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.code.Term;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.TextCache;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Counts the tuples in triggers' spaces that no action of any program in the store can match. Such tuples pile up in silence. */
public final class UnmatchedTuples {
    private static final Limit PAGE = new Limit(1000, 1 << 20);
    private static final int MOST_PAGES = 10;

    private final Store store;

    /** The templates of all programs, for each space that has a trigger. */
    private final Map<Space, List<Template>> templates = new TreeMap<>();

    public UnmatchedTuples(Store store, TextCache texts) {
        this.store = store;
        Set<Space> sources = new HashSet<>();
        for (Catalog.SavedPlan saved : store.read(tx -> tx.catalog().plans())) {
            Plan plan = PlanJson.read(saved.json());
            Predicate<Space> isHere = space -> space.isSql()
                    && Objects.requireNonNull(plan.sites().get(Plan.siteOf(space, plan.placement())))
                            .store()
                            .equals(store.id());
            for (String id : plan.texts()) {
                ProgramText text = texts.get(List.of(store), plan.program(), id);
                text.triggerHeads().stream().map(text::source).filter(isHere).forEach(sources::add);
                note(text, isHere);
            }
        }
        templates.keySet().retainAll(sources);
    }

    private void note(ProgramText text, Predicate<Space> isHere) {
        for (Step step : text.program().steps()) {
            if (step.op() instanceof Op.Lookup lookup) {
                text.possibleSpaces(lookup.place()).stream().filter(isHere).forEach(space -> templates
                        .computeIfAbsent(space, unseen -> new ArrayList<>())
                        .add(lookup.template()));
            }
        }
    }

    /**
     * They are what is left at the head of a space, so counting ends at the first page that has other tuples. A very long run of them is
     * taken to be the whole space.
     */
    public long count(Space space) {
        List<Template> own = templates.get(space);
        return own == null
                ? 0
                : store.read(tx -> {
                    long count = 0;
                    long afterId = Seek.START;
                    for (int page = 0; page < MOST_PAGES; page++) {
                        Spaces.Rows rows = tx.spaces().scan(space, afterId, Long.MAX_VALUE, PAGE);
                        long unmatched = rows.readable().stream()
                                .filter(row -> own.stream().noneMatch(template -> mayMatch(template, row.tuple())))
                                .count();
                        count += unmatched;
                        if (unmatched == 0 || unmatched < rows.readable().size()) {
                            return count;
                        }
                        afterId = rows.lastId().orElseThrow();
                    }
                    return tx.spaces().size(space).value();
                });
    }

    private static boolean mayMatch(Template template, List<Value> tuple) {
        List<Value> key = template.shape().keyOf(tuple);
        return key != null
                && IntStream.range(0, key.size())
                        .noneMatch(i -> template.actuals().get(i).term() instanceof Term.Constant constant
                                && !constant.value().equals(key.get(i)));
    }
}
