package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.machine.Territory;
import io.klaimflow.runtime.machine.Text;
import io.klaimflow.runtime.machine.Texts;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.UserTable;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** One stage's view of its flow: where each action is run, and what the stage must lock. */
public final class StageMap implements Territory {
    private record Spot(int position, String site) {}

    private final Plan plan;
    private final Texts texts;
    private final Flow flow;
    private final int index;
    private final Stage stage;
    private final Map<Spot, Integer> listed = new HashMap<>();
    private final Map<String, Integer> general = new HashMap<>();
    private final Map<String, Integer> generalByTopic = new HashMap<>();

    public StageMap(Plan plan, Texts texts, Flow flow, int index) {
        this.plan = plan;
        this.texts = texts;
        this.flow = flow;
        this.index = index;
        this.stage = flow.stages().get(index);
        for (int i = 0; i < flow.stages().size(); i++) {
            Stage other = flow.stages().get(i);
            for (Stage.Action action : other.actions()) {
                listed.put(new Spot(action.position(), other.site()), i);
            }
            if (other.general() && other.topic() != null) {
                generalByTopic.put(other.topic(), i);
            } else if (other.general()) {
                general.put(other.site(), i);
            }
        }
    }

    @Override
    public Route route(Text text, Step step, Space space) {
        String site = Plan.siteOf(space, plan.placement());
        boolean publishes = space.kind() instanceof Locality.Kafka;
        Integer owner = text.equals(texts.newest()) ? listed.get(new Spot(step.position(), site)) : null;
        if (owner == null) {
            owner = publishes ? generalByTopic.get(space.name()) : general.get(site);
        }
        if (owner == null) {
            return new Route(Way.BACK, false);
        }
        Way way = owner == index ? Way.HERE : owner > index ? Way.LATER : Way.BACK;
        return new Route(way, publishes || flow.stages().get(owner).guarantee() != Guarantee.EXACTLY_ONCE);
    }

    @Override
    public boolean holds(Space space) {
        return Plan.siteOf(space, plan.placement()).equals(stage.site());
    }

    @Override
    public UserTable table(Space space) {
        return plan.table(space);
    }

    /** Two transactions that both find no match have no row to fight over, so whatever looks into a space has it to itself. That includes {@code readp}: two that each write and then look would otherwise both miss the other's tuple. Claims and {@code out}s share their spaces, so that they cannot come in between.
     */
    public SortedMap<Space, Spaces.Lock> locks() {
        SortedMap<Space, Spaces.Lock> locks = new TreeMap<>();
        Text newest = texts.newest();
        for (Stage.Action action : stage.actions()) {
            boolean claims = flow.kind() == Flow.Kind.TRIGGER
                    && action.equals(flow.source().actions().get(0));
            lock(locks, newest, newest.at(action.position()), claims);
        }
        if ((stage.general() && stage.topic() == null) || (flow.kind() == Flow.Kind.RESUME && index == 0)) {
            for (Text text : texts.all()) {
                text.locatedSteps().forEach(step -> lock(locks, text, step, false));
                text.program().steps().stream()
                        .filter(step -> step.op() instanceof Op.Atomic)
                        .forEach(step -> lock(locks, text, step, false));
            }
        }
        return locks;
    }

    private void lock(SortedMap<Space, Spaces.Lock> locks, Text text, Step step, boolean claims) {
        Op op = step.op();
        boolean exclusive = !claims && (op instanceof Op.Atomic || op instanceof Op.Lookup);
        for (Op.Located action : text.actions(step)) {
            for (Space space : text.possibleSpaces(action.place())) {
                if ((space.isSql() || space.isUserTable()) && holds(space)) {
                    // Several localities, also of other programs, may stand for one table.
                    Space locked = space.isSql()
                            ? space
                            : new Space("table " + table(space).name());
                    locks.merge(
                            locked,
                            exclusive ? Spaces.Lock.EXCLUSIVE : Spaces.Lock.SHARED,
                            (held, wanted) -> exclusive ? wanted : held);
                }
            }
        }
    }
}
