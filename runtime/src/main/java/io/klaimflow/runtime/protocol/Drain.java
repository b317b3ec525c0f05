package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.store.Ledger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Finds out, from the stores alone, when nothing can move. Flows feed each other and cannot be looked at all at once, so it takes
 * two scans: if no stream numbered a batch between them, what the second saw of each source held for all at the same time.
 */
public final class Drain {
    private final IdentityHashMap<Lane, Source> sources = new IdentityHashMap<>();
    private final List<Lane> lanes;
    private final World world;
    private final long lingerMillis;

    public Drain(List<Lane> lanes, World world, Duration linger) {
        this.lanes = lanes;
        this.world = world;
        this.lingerMillis = linger.toMillis();
        lanes.forEach(lane -> sources.put(lane, Source.of(lane, world)));
    }

    public boolean isDrained() {
        Optional<List<Long>> first = scan();
        return first.isPresent() && first.equals(scan());
    }

    /** The txids, if there is no work and no batch in flight. */
    private Optional<List<Long>> scan() {
        long horizon = world.nowMillis() + Math.min(lingerMillis, Long.MAX_VALUE / 2);
        for (Lane lane : lanes) {
            if (lane.source().read(Objects.requireNonNull(sources.get(lane))::dueMillis) <= horizon) {
                return Optional.empty();
            }
        }
        List<Long> txids = new ArrayList<>();
        for (Lane lane : lanes) {
            Ledger.Stream stream = lane.source().read(lane::readOpen);
            if (stream.retired() < stream.txid()) {
                return Optional.empty();
            }
            txids.add(stream.txid());
        }
        return Optional.of(txids);
    }
}
