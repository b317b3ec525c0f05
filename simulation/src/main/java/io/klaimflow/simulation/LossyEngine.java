package io.klaimflow.simulation;

import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.engine.Worker;
import io.klaimflow.runtime.protocol.lane.Lane;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries batches from stage to stage, as badly as an engine may. A batch can outlive the process that sent it. */
final class LossyEngine {
    private static final int LONGEST_DELAY_MILLIS = 2000;

    /** @param batch null in the timeout of a batch that is lost or late */
    private record Message(
            SimulatedRun sender,
            Lane lane,
            Feeder.Delivery delivery,
            int stage,
            @Nullable Batch batch,
            long dueMillis) {
        Message with(int newStage, @Nullable Batch newBatch, long newDueMillis) {
            return new Message(sender, lane, delivery, newStage, newBatch, newDueMillis);
        }
    }

    private final FaultSchedule schedule;
    private final SeededEnvironment environment;
    private final List<SimulatedRun> copies;
    List<Message> messages = new ArrayList<>();

    /** @param copies those that are running, at any time */
    LossyEngine(FaultSchedule schedule, List<SimulatedRun> copies) {
        this.schedule = schedule;
        this.environment = schedule.environment;
        this.copies = copies;
    }

    void send(SimulatedRun sender, Lane lane, Feeder.Delivery delivery) {
        send(new Message(sender, lane, delivery, 1, delivery.batch(), environment.nowMillis()));
    }

    private void send(Message message) {
        if (!environment.happens(schedule.rates.misdelivery())) {
            messages.add(message);
            return;
        }
        // None, one or two copies arrive, each at a time of its own, and the source may time out before or after any.
        for (int arrivals = environment.below(3); arrivals > 0; arrivals--) {
            messages.add(message.with(message.stage(), message.batch(), later()));
        }
        messages.add(message.with(message.stage(), null, later()));
    }

    private long later() {
        return environment.nowMillis() + environment.below(1 + environment.below(LONGEST_DELAY_MILLIS));
    }

    /** Delivers the messages that are due, in order. */
    void deliver() {
        Map<Boolean, List<Message>> due = messages.stream()
                .collect(Collectors.partitioningBy(message -> message.dueMillis() <= environment.nowMillis()));
        messages = new ArrayList<>(Objects.requireNonNull(due.get(false)));
        Objects.requireNonNull(due.get(true)).forEach(this::deliver);
    }

    private void deliver(Message message) {
        Batch batch = message.batch();
        if (batch != null && message.stage() == message.lane().flow().stages().size()) {
            message.delivery().ack().run();
            return;
        }
        Optional<Batch> onward =
                batch == null ? Optional.empty() : worker(message).map(worker -> worker.process(batch));
        if (onward.isPresent()) {
            send(message.with(message.stage() + 1, onward.get(), environment.nowMillis()));
        } else {
            message.delivery().fail().run();
        }
    }

    private Optional<Worker> worker(Message message) {
        return Stream.concat(Stream.of(message.sender()), copies.stream())
                .flatMap(copy -> copy.worker(message.lane(), message.stage()).stream())
                .findFirst();
    }
}
