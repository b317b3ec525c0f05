package io.klaimflow.runtime.instance;

import io.klaimflow.lang.value.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where an instance has been in its present turn, and where it goes on. Only circular flows keep track of this.
 *
 * @param visits how often it has come to each of the plan's sites
 * @param site the one that it was at last
 * @param stage the one that goes on with it, if it was stopped at a step that any stage could take
 * @param stalled whether it has had to stand still in this batch, behind an earlier instance
 */
public record SiteVisits(Map<String, Integer> visits, String site, int stage, boolean stalled) {
    public static final SiteVisits START = new SiteVisits(Map.of(), "", 0, false);

    /** Which of its visits to the site its next action there belongs to, counted from 1. */
    public int nextVisit(String to) {
        return visits.getOrDefault(to, 0) + (site.equals(to) ? 0 : 1);
    }

    public SiteVisits arriveAt(String to) {
        if (site.equals(to)) {
            return this;
        }
        Map<String, Integer> more = new HashMap<>(visits);
        more.put(to, nextVisit(to));
        return new SiteVisits(Map.copyOf(more), to, stage, stalled);
    }

    public SiteVisits resumingIn(int newStage) {
        return new SiteVisits(visits, site, newStage, stalled);
    }

    public SiteVisits stalled(boolean isStalled) {
        return new SiteVisits(visits, site, stage, isStalled);
    }

    Value toValue() {
        Map<String, Value> counts = new HashMap<>();
        visits.forEach((name, count) -> counts.put(name, Value.Num.of(count)));
        return Value.Seq.of(
                List.of(Value.Obj.of(counts), new Value.Str(site), Value.Num.of(stage), Value.Bool.of(stalled)));
    }

    static SiteVisits of(Value value) {
        List<Value> parts = ((Value.Seq) value).items();
        Map<String, Integer> visits = new HashMap<>();
        ((Value.Obj) parts.get(0))
                .fields()
                .forEach((name, count) ->
                        visits.put(name, ((Value.Num) count).value().intValueExact()));
        return new SiteVisits(
                Map.copyOf(visits),
                ((Value.Str) parts.get(1)).value(),
                ((Value.Num) parts.get(2)).value().intValueExact(),
                ((Value.Bool) parts.get(3)).value());
    }
}
