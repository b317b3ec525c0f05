package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.InstanceState;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * The two halves of an {@code out} to a service. First the instance is stored with its request and a key. It comes back to
 * the same step with the call's ending, and goes on from there.
 */
record ServiceCalls(
        StageSetup setup, Actions actions, TransactionBudget budget, OutgoingInstances outgoing, FaultHook faultHook) {
    /** Gives the next step, or {@link Interpreter#LEFT}.
     *
     * @throws Actions.Failed with the instance still at the call, so that a retry makes the same one again
     */
    int step(Instance instance, Op.Out out, String service) {
        InstanceState.CallState state = instance.state instanceof InstanceState.CallState known
                ? known
                : new InstanceState.CallState(null, actions.arguments(instance, out), null);
        if (state.ending() == null) {
            setup.endpoints().service(service).check(state.request());
            String key = Objects.requireNonNullElseGet(
                    state.key(), () -> setup.ambient().uuid().toString());
            instance.state = new InstanceState.CallState(key, state.request(), null);
            outgoing.call(instance, service);
            return Interpreter.LEFT;
        }
        instance.state = state.ended(null);
        if (state.ending() instanceof InstanceState.Failed failed) {
            if (!failed.inDoubt()) {
                throw new Failure(failed.cause());
            }
            // No catch block can know what to make up for.
            outgoing.deadLetter(instance, instance.step.line(), failed.cause(), true, null);
            return Interpreter.LEFT;
        }
        return deliver(instance, out, service, (InstanceState.Replied) state.ending());
    }

    private int deliver(Instance instance, Op.Out out, String service, InstanceState.Replied reply) {
        if (out.next() != Step.END && instance.text.takesReply(instance.text.step(out.next()))) {
            Step taker = instance.text.step(out.next());
            try {
                return take(instance, taker, service, reply);
            } catch (Failure failure) {
                throw new Actions.Failed(failure, taker);
            }
        }
        if (!reply.success()) {
            throw new Failure(answered(service, reply) + ", and nothing takes the reply");
        }
        return out.next();
    }

    private int take(Instance instance, Step taker, String service, InstanceState.Replied reply) {
        faultHook.reach(instance.text, taker, instance.order);
        Template template = ((Op.Lookup) taker.op()).template();
        if (new Pattern(template.shape(), instance.evaluate(template.actuals(), budget)).matches(reply.tuple())) {
            instance.bind(template, reply.tuple());
            return ((Op.Match) taker.op()).next();
        }
        if (taker.op() instanceof Op.Probe probe) {
            return probe.otherwise();
        }
        throw new Failure(answered(service, reply) + ", which " + taker.source() + " does not match");
    }

    private static String answered(String service, InstanceState.Replied reply) {
        return service + " answered "
                + reply.tuple().stream()
                        .limit(4)
                        .map(Json::excerpt)
                        .collect(Collectors.joining(", ", "(", reply.tuple().size() > 4 ? ", ...)" : ")"));
    }
}
