package io.klaimflow.simulation;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.site.Feed;
import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.site.TopicHeaders;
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

    /**
     * Adds a record, and gives it as it is read. Keys and values may be any, since a stand-in has no settings for their formats.
     *
     * @throws Failure if the tuple is no record
     */
    List<Value> append(List<Value> tuple) {
        if (tuple.size() != 2 && tuple.size() != 3) {
            throw new Failure("a record has a key, a value and perhaps headers");
        }
        Value given = tuple.size() == 3 ? tuple.get(2) : TopicHeaders.NONE;
        TopicHeaders headers = TopicHeaders.of(given);
        List<Value> record =
                List.of(tuple.get(0), tuple.get(1), given instanceof Value.Seq ? headers.asList() : headers.asObject());
        Limits.checkTuple(record);
        records.add(record);
        effects.post(EffectLedger.Kind.TUPLE, locality, record, 1);
        return record;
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

    private Topic.Mark publish(String writer, long txid, long token, List<List<Value>> tuples) {
        Topic.Mark last = marks.get(writer);
        if (last != null && last.txid() >= txid) {
            return last;
        }
        Map<Integer, String> refused = new HashMap<>();
        for (int index = 0; index < tuples.size(); index++) {
            try {
                published.add(append(tuples.get(index)));
                effects.post(EffectLedger.Kind.RECORD, locality, tuples.get(index), -1);
            } catch (Failure failure) {
                refused.put(index, failure.reason());
            }
        }
        Topic.Mark next = new Topic.Mark(txid, token, refused);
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
                    return FakeTopic.this.publish(writer, txid, token, tuples);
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
            public String prepareToPublish() {
                return locality;
            }

            @Override
            public Optional<String> marksLoss(String marksId) {
                return Optional.empty();
            }

            @Override
            public void close() {}
        };
    }
}
