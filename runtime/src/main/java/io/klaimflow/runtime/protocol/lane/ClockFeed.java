package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Schedule;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.site.Feed;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** A schedule's ticks. The position is the time up to which they have been given. */
record ClockFeed(Schedule schedule, EvaluationContext ambient) implements Feed {
    /** The position follows the clock between ticks too, or an edited schedule would make up for all time since the last. */
    private static final long MAX_LAG_MILLIS = 60_000;

    @Override
    public String start() {
        return Long.toString(ambient.nowMillis());
    }

    @Override
    public long dueMillis(String position) {
        OptionalLong reached = time(position);
        return reached.isEmpty() || lags(reached.getAsLong(), ambient.nowMillis())
                ? Due.NOW
                : next(reached.getAsLong());
    }

    @Override
    public Slice read(String position, Limit limit) {
        long now = ambient.nowMillis();
        long reached = time(position).orElse(now);
        List<Entry> ticks = new ArrayList<>();
        long tick = next(reached);
        for (; tick <= now && ticks.size() < limit.rows(); tick = next(reached)) {
            ticks.add(new Feed.Tuple(List.of(Value.Num.of(tick))));
            reached = tick;
        }
        return new Slice(ticks, Long.toString(tick > now && lags(reached, now) ? now : reached));
    }

    private long next(long millis) {
        return schedule.nextAfter(millis).orElse(Due.NEVER);
    }

    private static boolean lags(long reached, long now) {
        return now - reached > MAX_LAG_MILLIS;
    }

    /** Empty if the position dates from when the locality was of another kind. */
    private static OptionalLong time(String position) {
        return position.matches("-?[0-9]+") ? OptionalLong.of(Long.parseLong(position)) : OptionalLong.empty();
    }
}
