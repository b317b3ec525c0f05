package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.machine.Router;
import io.klaimflow.runtime.machine.Text;
import io.klaimflow.runtime.store.Space;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Deals steps out to the stages of one flow. An action never gets an earlier stage than a step that can come before it, and has
 * one stage on each site. So instances cannot overtake each other by taking different branches.
 */
final class Chain {
    static final int ID_LENGTH = 12;

    private record Draft(
            String site,
            Guarantee guarantee,
            boolean general,
            boolean open,
            @Nullable String topic,
            List<Stage.Action> actions) {}

    private final String flowId;
    private final Text text;
    private final Map<String, String> placement;
    private final PlanOptions options;
    private final List<Draft> drafts = new ArrayList<>();

    /** By step index, the first stage that may have the step. */
    private final Map<Integer, Integer> earliest = new HashMap<>();

    Chain(String flowId, Text text, Map<String, String> placement, PlanOptions options) {
        this.flowId = flowId;
        this.text = text;
        this.placement = placement;
        this.options = options;
    }

    void beginWith(List<Step> heads, boolean open) {
        append(sitesOf(heads.get(0)).get(0), Guarantee.EXACTLY_ONCE, false, open);
        heads.forEach(head -> list(head, 0));
    }

    void addTopic(String topic, boolean general) {
        drafts.add(new Draft(Sites.DEFAULT, Guarantee.EXACTLY_ONCE, general, false, topic, new ArrayList<>()));
    }

    /** Adds the stage that sends the requests of these steps. */
    void addCaller(Guarantee guarantee, List<Step> calls) {
        append(Sites.DEFAULT, guarantee, false, false);
        calls.forEach(call -> list(call, 0));
    }

    void addSite(String site, boolean general) {
        append(site, Guarantee.EXACTLY_ONCE, general, general && options.fuse());
    }

    void add(List<Step> steps) {
        Set<Integer> insideAtomic = new HashSet<>();
        for (Step step : steps) {
            int reached = earliest.getOrDefault(step.index(), 0);
            if (!text.actions(step).isEmpty() && !insideAtomic.contains(step.index())) {
                reached = deal(step, reached);
            }
            if (step.op() instanceof Op.Atomic block) {
                insideAtomic.addAll(block.actions());
                // A block inside this one has some of its actions; one in the body of an eval has none of them.
                text.steps(step.index() + 1, block.last()).stream()
                        .filter(inner -> inner.op() instanceof Op.Atomic nested
                                && !Collections.disjoint(nested.actions(), insideAtomic))
                        .forEach(inner -> insideAtomic.add(inner.index()));
            }
            for (int next : followers(step)) {
                earliest.merge(next, reached, Math::max);
            }
        }
    }

    private List<Integer> followers(Step step) {
        List<Integer> followers = new ArrayList<>(step.op().successors());
        if (step.handler() != null) {
            followers.add(step.handler().next());
        }
        if (step.op() instanceof Op.Call call) {
            text.proc(call.name(), call.arguments().size()).ifPresent(proc -> followers.add(proc.entry()));
        }
        return followers;
    }

    /** Gives the step a stage on each site that it can act on, and returns the last of those. */
    private int deal(Step step, int from) {
        Optional<Space> topic = text.destination(step, Locality.Kafka.class);
        if (topic.isPresent()) {
            addTopic(topic.get().name(), false);
            list(step, drafts.size() - 1);
            return drafts.size() - 1;
        }
        // A call is only stored here. Its guarantee is about sending it.
        Guarantee guarantee = step.op() instanceof Op.Out
                        && text.destination(step, Locality.Service.class).isEmpty()
                ? options.guarantee()
                : Guarantee.EXACTLY_ONCE;
        boolean shares = options.fuse() && guarantee == Guarantee.EXACTLY_ONCE;
        int last = from;
        for (String site : sitesOf(step)) {
            int stage = shares ? from : drafts.size();
            while (stage < drafts.size()
                    && !(drafts.get(stage).open() && drafts.get(stage).site().equals(site))) {
                stage++;
            }
            if (stage == drafts.size()) {
                append(site, guarantee, false, shares);
            }
            list(step, stage);
            last = Math.max(last, stage);
        }
        return last;
    }

    private List<String> sitesOf(Step step) {
        return Router.anchor(step, text.actions(step)).map(text::possibleSpaces).orElse(List.of(Space.FRESH)).stream()
                .map(space -> Plan.siteOf(space, placement))
                .distinct()
                .toList();
    }

    private void append(String site, Guarantee guarantee, boolean general, boolean open) {
        drafts.add(new Draft(site, guarantee, general, open, null, new ArrayList<>()));
    }

    private void list(Step step, int stage) {
        drafts.get(stage).actions().add(new Stage.Action(step.position(), step.line(), step.source()));
    }

    Flow toFlow(Flow.Kind kind, @Nullable String locality) {
        List<Stage> stages = new ArrayList<>();
        for (Draft draft : drafts) {
            String id = Hashes.hex(flowId + "\n" + stages.size(), ID_LENGTH);
            stages.add(new Stage(
                    id, draft.site(), draft.guarantee(), List.copyOf(draft.actions()), draft.general(), draft.topic()));
        }
        return new Flow(flowId, kind, locality, stages);
    }
}
