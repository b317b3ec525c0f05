package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.runtime.store.Space;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the routes of instances that stand before one action on a locality, or one {@code atomic} block. */
public final class Router {
    private final Territory territory;
    private final @Nullable Place anchor;
    private final Territory.@Nullable Route fixed;

    Router(Territory territory, Instance instance, List<Op.Located> actions) {
        this.territory = territory;
        this.anchor = anchor(instance.step, actions).orElse(null);
        this.fixed = anchor instanceof Place.Variable ? null : lookUp(instance);
    }

    /** Whether an instance that an earlier stage passed on is this stage's own. */
    public static Predicate<Instance> owner(Territory territory) {
        IdentityHashMap<Step, Router> routers = new IdentityHashMap<>();
        return instance -> {
            Router router = routers.computeIfAbsent(
                    instance.step, step -> new Router(territory, instance, instance.text.actions(step)));
            return router.route(instance).way() == Territory.Way.HERE;
        };
    }

    /**
     * The place that decides the step's site. An {@code atomic} block goes where its named localities are; failing that, where
     * a variable from before the block points; failing that, to the fresh spaces.
     */
    public static Optional<Place> anchor(Step step, List<Op.Located> actions) {
        List<Place> places = actions.stream().map(Op.Located::place).toList();
        return places.stream().filter(Place.Named.class::isInstance).findFirst().or(() -> places.stream()
                .filter(place -> isBound(step, (Place.Variable) place))
                .findFirst());
    }

    private static boolean isBound(Step step, Place.Variable variable) {
        return step.scope().bindings().stream().anyMatch(binding -> binding.slot() == variable.slot());
    }

    Territory.Route route(Instance instance) {
        return fixed != null ? fixed : lookUp(instance);
    }

    private Territory.Route lookUp(Instance instance) {
        return territory.route(instance.text, instance.step, space(instance));
    }

    private Space space(Instance instance) {
        try {
            return anchor == null ? Space.FRESH : instance.target(anchor).space();
        } catch (Failure failure) {
            // A block may never reach the action with this place, or may catch its failure.
            if (instance.step.op() instanceof Op.Atomic) {
                return Space.FRESH;
            }
            throw failure;
        }
    }
}
