package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.RoundLimit;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.UserRows;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The newest text's triggers on one locality. A tuple starts the first of them whose template it matches. */
public final class Triggers {
    private final String locality;
    private final ProgramText text;
    private final EvaluationContext ambient;
    private final List<Step> heads;
    private final List<Pattern> patterns;
    private final boolean ofTopic;

    public Triggers(String locality, ProgramText text, EvaluationContext ambient) {
        this(
                locality,
                text,
                ambient,
                text.triggerHeads(locality),
                text.triggerHeads(locality).stream()
                        .map(head -> pattern(head, ambient))
                        .toList());
    }

    private Triggers(
            String locality, ProgramText text, EvaluationContext ambient, List<Step> heads, List<Pattern> patterns) {
        this.locality = locality;
        this.text = text;
        this.ambient = ambient;
        this.heads = heads;
        this.patterns = patterns;
        this.ofTopic = heads.stream().anyMatch(head -> isOfTopic(text, head));
    }

    /** The same, with the templates' values as a queue's rows read them. */
    public Triggers asRead(UserRows queue) {
        return new Triggers(
                locality,
                text,
                ambient,
                heads,
                patterns.stream().map(queue::asRead).toList());
    }

    /** Whether that one trigger matches the tuple. */
    public static boolean takes(ProgramText text, Step head, List<Value> tuple, EvaluationContext ambient) {
        return takes(pattern(head, ambient), tuple, isOfTopic(text, head));
    }

    /** A template of two fields passes over a record's headers. The instance keeps them, in case it is held and starts on a later text. */
    private static boolean takes(Pattern pattern, List<Value> tuple, boolean ofTopic) {
        boolean skipsHeaders =
                ofTopic && tuple.size() == 3 && pattern.shape().rules().size() == 2;
        return pattern.matches(skipsHeaders ? tuple.subList(0, 2) : tuple);
    }

    private static boolean isOfTopic(ProgramText text, Step head) {
        return text.source(head).kind() instanceof Locality.Kafka;
    }

    /**
     * What a trigger takes.
     *
     * @throws Refusal if its template cannot be evaluated
     */
    public static Pattern pattern(Step head, EvaluationContext ambient) {
        Template template = ((Op.Await) head.op()).template();
        Value[] frame = new Value[head.scope().frameSize()];
        try {
            return new Pattern(
                    template.shape(),
                    template.actuals().stream()
                            .map(actual -> actual.evaluate(frame, ambient))
                            .toList());
        } catch (Failure failure) {
            throw new Refusal("line " + head.line() + ": " + failure.reason());
        }
    }

    public String locality() {
        return locality;
    }

    public List<Pattern> patterns() {
        return patterns;
    }

    /** The first trigger's instance with nothing bound, for a dead letter of input that starts none. */
    public Instance blank() {
        return Instance.start(text, heads.get(0).index());
    }

    /** The instance that the tuple starts, if any. */
    public @Nullable Instance match(List<Value> tuple) {
        for (int i = 0; i < patterns.size(); i++) {
            if (takes(patterns.get(i), tuple, ofTopic)) {
                return start(i, tuple);
            }
        }
        return null;
    }

    /** Whether each trigger's template asks for another value in some field of the tuple. */
    public boolean excludeByValue(List<Value> tuple) {
        return patterns.stream()
                .allMatch(pattern -> pattern.shape().rules().size() == tuple.size()
                        && !pattern.shape().actuals().stream()
                                .map(tuple::get)
                                .toList()
                                .equals(pattern.key()));
    }

    /** The instance of a tuple that is known to match. */
    public Instance start(List<Value> tuple) {
        return heads.size() == 1 ? start(0, tuple) : Objects.requireNonNull(match(tuple));
    }

    private Instance start(int trigger, List<Value> tuple) {
        Instance instance = Instance.start(text, heads.get(trigger).index());
        instance.state = new InstanceState.Claimed(tuple);
        instance.bind(((Op.Await) instance.step.op()).template(), tuple);
        try {
            instance.parent = wantedKey(instance, ambient);
        } catch (Failure failure) {
            // The instance meets this again at its first step, and dies there.
        }
        return instance;
    }

    /** The key of an instance that stands at its trigger's first action, with its tuple bound. */
    static @Nullable Parent wantedKey(Instance instance, EvaluationContext ambient) {
        Op.Await head = (Op.Await) instance.step.op();
        return head.by() == null
                ? null
                : Parent.ofKey(
                        head.place().name(),
                        Keys.spell(Json.write(head.by().evaluate(instance.frame, RoundLimit.reportingFields(ambient)))),
                        0);
    }
}
