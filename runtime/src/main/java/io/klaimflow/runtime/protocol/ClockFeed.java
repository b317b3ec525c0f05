package io.klaimflow.runtime.protocol;

import io.klaimflow.lang.code.Ambient;
import io.klaimflow.lang.code.Schedule;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.connect.Feed;
import io.klaimflow.runtime.store.Limit;
import java.util.ArrayList;
import java.util.List;

/** A schedule's ticks. The position is the time up to which they have been given. */
record ClockFeed(Schedule schedule, Ambient ambient) implements Feed {
    @Override
    public String start() {
        return Long.toString(ambient.nowMillis());
    }

    @Override
    public long dueMillis(String position) {
        return schedule.nextAfter(Long.parseLong(position)).orElse(Source.NEVER);
    }

    @Override
    public Slice read(String position, Limit limit) {
        List<Entry> ticks = new ArrayList<>();
        long now = ambient.nowMillis();
        String reached = position;
        for (long tick = dueMillis(reached); tick <= now && ticks.size() < limit.rows(); tick = dueMillis(reached)) {
            ticks.add(new Tuple(List.of(Value.Num.of(tick))));
            reached = Long.toString(tick);
        }
        return new Slice(ticks, reached);
    }
}
