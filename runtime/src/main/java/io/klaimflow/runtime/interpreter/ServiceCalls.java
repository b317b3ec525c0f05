package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Cancellation;
import io.klaimflow.runtime.model.Checking;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.site.HttpStatuses;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.transaction.Search;
import io.klaimflow.runtime.transaction.StepFailure;
import io.klaimflow.runtime.transaction.TransactionBudget;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The two halves of an {@code out} to a service. First the instance is stored with its request and a key. It comes back to
 * the same step with the call's ending, and goes on from there.
 */
record ServiceCalls(Parts parts, Actions actions, Cancellations cancellations) {
    /** Release 0.1 retried these statuses, so a program may not expect them. */
    private static final Set<Value> ONCE_RETRIED = Set.of(Value.Num.of(409), Value.Num.of(501), Value.Num.of(505));

    /** Gives the next step, or {@link Interpreter#LEFT}.
     *
     * @throws StepFailure with the instance still at the call, so that a retry makes the same one again
     */
    int step(Task task, Op.Out out, String service) {
        Instance instance = task.instance();
        InstanceState.CallState state = instance.state instanceof InstanceState.CallState known
                ? known
                : new InstanceState.CallState(null, actions.arguments(instance, out), null);
        if (state.ending() == null || state.ending() instanceof InstanceState.Recalled) {
            parts.setup().endpoints().service(service).check(state.request());
            if (cancellations.allow(task, Checking.Purpose.PAUSE, Due.NEVER)) {
                String key = Objects.requireNonNullElseGet(
                        state.key(), () -> parts.setup().ambient().uuid().toString());
                instance.state = new InstanceState.CallState(key, state.request(), state.ending());
                if (state.ending() == null) {
                    parts.history().called(instance, service, state.request());
                }
                parts.outgoing().call(instance, service);
            }
            return Interpreter.LEFT;
        }
        instance.state = state.ended(null);
        if (state.ending() instanceof InstanceState.Failed failed) {
            if (!failed.inDoubt()) {
                throw new Failure(failed.cause(), failed.details());
            }
            // No catch block can know what to make up for.
            parts.outgoing().deadLetter(instance, instance.step.line(), failed.cause(), true, null);
            return Interpreter.LEFT;
        }
        return deliver(instance, out, service, (InstanceState.Replied) state.ending());
    }

    private int deliver(Instance instance, Op.Out out, String service, InstanceState.Replied reply) {
        parts.history().note(instance, instance.step, Event.Kind.REPLIED, reply.tuple());
        if (out.next() != Step.END && instance.text.takesReply(instance.text.step(out.next()))) {
            Step taker = instance.text.step(out.next());
            try {
                return take(instance, taker, service, reply);
            } catch (Failure failure) {
                throw new StepFailure(failure, taker);
            }
        }
        if (!reply.success()) {
            throw new Failure(
                    answered(service, reply) + ", and nothing takes the reply" + advice(reply), errorFields(reply));
        }
        return out.next();
    }

    private int take(Instance instance, Step taker, String service, InstanceState.Replied reply) {
        parts.faultHook().reach(instance.text, taker, instance.order);
        Template template = ((Op.Lookup) taker.op()).template();
        TransactionBudget budget = parts.budget();
        Pattern pattern = new Pattern(template.shape(), instance.evaluate(template.actuals(), budget));
        SpaceRef target = instance.target(((Op.Lookup) taker.op()).place());
        if (pattern.matches(reply.tuple())
                && new Search(target, pattern, template, instance.frame, budget, budget.nowMillis())
                        .accepts(new Spaces.Row(0, reply.tuple()))) {
            instance.bind(template, reply.tuple());
            return ((Op.Match) taker.op()).next();
        }
        if (taker.op() instanceof Op.Probe probe) {
            return probe.otherwise();
        }
        throw new Failure(
                answered(service, reply) + ", which " + taker.source() + " does not match" + advice(reply),
                errorFields(reply));
    }

    private static Map<String, Value> errorFields(InstanceState.Replied reply) {
        Map<String, Value> fields = new HashMap<>(Service.errorFields(reply.tuple()));
        if (!reply.success() && HttpStatuses.leavesDoubt(reply.tuple())) {
            fields.put(Cancellation.IN_DOUBT, Value.Bool.of(true));
        }
        return fields;
    }

    private static String advice(InstanceState.Replied reply) {
        return !reply.success() && ONCE_RETRIED.contains(reply.tuple().get(0))
                ? "; to have this status tried again, list it in the site's retry_on"
                : "";
    }

    private static String answered(String service, InstanceState.Replied reply) {
        return service + " answered "
                + reply.tuple().stream()
                        .limit(4)
                        .map(Json::excerpt)
                        .collect(Collectors.joining(", ", "(", reply.tuple().size() > 4 ? ", ...)" : ")"));
    }
}
