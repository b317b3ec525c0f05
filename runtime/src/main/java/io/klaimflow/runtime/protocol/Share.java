package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.machine.Instance;
import io.klaimflow.runtime.machine.Machine;
import io.klaimflow.runtime.machine.Payload;
import io.klaimflow.runtime.machine.Router;
import io.klaimflow.runtime.machine.Setting;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A batch as one stage sees it: all of its instances, and which of them are the stage's own. Progress counts only those. */
final class Share {
    private final List<Instance> instances;
    private final int[] own;

    Share(Batch batch, Setting setting) {
        Predicate<Instance> isOwn = Router.owner(setting.territory());
        this.instances = Payload.decode(batch.payload(), setting.texts());
        this.own = IntStream.range(0, instances.size())
                .filter(index -> isOwn.test(instances.get(index)))
                .toArray();
    }

    int total() {
        return own.length;
    }

    Instance own(int nth) {
        return instances.get(own[nth]);
    }

    /** The order that {@link #admit} gives the nth own instance. */
    int order(int nth) {
        return own[nth];
    }

    /**
     * Admits a checkpoint's own instances through the given function, and the others up to the next checkpoint, which so keep
     * their places in the output. All are copies, because the transaction may have to be tried again.
     */
    void admit(int from, int to, Machine machine, BiConsumer<Instance, Integer> admitOwn) {
        int nextOwn = from;
        int end = to == own.length ? instances.size() : own[to];
        for (int index = from == 0 ? 0 : own[from]; index < end; index++) {
            Instance instance = instances.get(index).copy();
            if (nextOwn < to && own[nextOwn] == index) {
                nextOwn++;
                admitOwn.accept(instance, index);
            } else {
                machine.passBy(instance, index);
            }
        }
    }
}
