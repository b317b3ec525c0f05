package io.klaimflow.runtime.protocol.call;

import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.store.Calls;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One attempt at a call, from its lease until its outcome is committed. */
final class Flight {
    /** @param millis how long the service took */
    record Ending(Service.Outcome outcome, long millis) {}

    final Calls.Row row;
    final InstanceState.CallState state;
    final long lease;
    final boolean isProbe;
    final FaultInjector.Pass faults;
    long sentAtMillis;
    volatile @Nullable Ending ending;

    /** Whether the breaker knows the outcome. Recording it may take several tries. */
    boolean isCounted;

    Flight(Calls.Row row, long lease, boolean isProbe, FaultInjector.Pass faults) {
        this.row = row;
        this.state = (InstanceState.CallState) row.instance().state();
        this.lease = lease;
        this.isProbe = isProbe;
        this.faults = faults;
    }

    Ending requireEnding() {
        return Objects.requireNonNull(ending);
    }

    static Map<Long, List<Flight>> byLease(List<Flight> flights) {
        return flights.stream()
                .collect(Collectors.groupingBy(flight -> flight.lease, LinkedHashMap::new, Collectors.toList()));
    }

    static List<Long> ids(List<Flight> flights) {
        return flights.stream().map(flight -> flight.row.id()).toList();
    }
}
