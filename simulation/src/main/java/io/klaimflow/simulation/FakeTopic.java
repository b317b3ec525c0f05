package io.klaimflow.simulation;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.site.Feed;
import io.klaimflow.runtime.site.Topic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A topic of one partition, in memory. A position is the number of records before it. */
final class FakeTopic implements Feed {
    private final String locality;
    private final EffectLedger effects;
    private final List<List<Value>> records = new ArrayList<>();
    private List<List<Value>> published = new ArrayList<>();
    private final Map<String, Topic.Mark> marks = new HashMap<>();

    FakeTopic(String locality, EffectLedger effects) {
        this.locality = locality;
        this.effects = effects;
    }

    void append(List<Value> tuple) {
        records.add(tuple);
        effects.post(EffectLedger.Kind.TUPLE, locality, tuple, 1);
    }

    /** Hands over what programs have sent since the last call. */
    List<List<Value>> takePublished() {
        List<List<Value>> taken = published;
        published = new ArrayList<>();
        return taken;
    }

    List<List<Value>> recordsFrom(String position) {
        return records.subList(Integer.parseInt(position), records.size());
    }

    @Override
    public String start() {
        return "0";
    }

    @Override
    public long dueMillis(String position) {
        return recordsFrom(position).isEmpty() ? Due.NEVER : Due.NOW;
    }

    @Override
    public Slice read(String position, Limit limit) {
        List<Entry> entries = recordsFrom(position).stream()
                .limit(limit.rows())
                .<Entry>map(Feed.Tuple::new)
                .toList();
        return new Slice(entries, Integer.toString(Integer.parseInt(position) + entries.size()));
    }

    private Topic.Mark publish(String writer, Topic.Mark next, List<List<Value>> tuples) {
        Topic.Mark last = marks.get(writer);
        if (last != null && last.txid() >= next.txid()) {
            return last;
        }
        for (List<Value> tuple : tuples) {
            append(tuple);
            published.add(tuple);
            effects.post(EffectLedger.Kind.RECORD, locality, tuple, -1);
        }
        marks.put(writer, next);
        return next;
    }

    /** The topic as one process has it. */
    Topic seenBy(SimulatedProcess process) {
        return new Topic() {
            @Override
            public Mark publish(String writer, long txid, long token, List<List<Value>> tuples) {
                return process.write(beforeCommit -> {
                    beforeCommit.run();
                    return FakeTopic.this.publish(writer, new Mark(txid, token, Map.of()), tuples);
                });
            }

            @Override
            public Optional<Mark> mark(String writer) {
                return process.read(() -> Optional.ofNullable(marks.get(writer)));
            }

            @Override
            public void forget(String writer) {
                marks.remove(writer);
            }

            @Override
            public String address() {
                return "the stand-in for " + locality;
            }

            @Override
            public Feed feed() {
                return FakeTopic.this;
            }

            @Override
            public void prepareToPublish() {}

            @Override
            public void close() {}
        };
    }
}
