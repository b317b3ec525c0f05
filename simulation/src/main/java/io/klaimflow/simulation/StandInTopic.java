package io.klaimflow.simulation;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.connect.Feed;
import io.klaimflow.runtime.connect.Topic;
import io.klaimflow.runtime.protocol.Source;
import io.klaimflow.runtime.store.Limit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A topic of one partition, in memory. A position is the number of records before it. */
final class StandInTopic implements Feed {
    private final String locality;
    private final Books books;
    private final List<List<Value>> records = new ArrayList<>();
    private final Map<String, Topic.Mark> marks = new HashMap<>();

    StandInTopic(String locality, Books books) {
        this.locality = locality;
        this.books = books;
    }

    void append(List<Value> tuple) {
        records.add(tuple);
        books.post(Books.Kind.TUPLE, locality, tuple, 1);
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
        return recordsFrom(position).isEmpty() ? Source.NEVER : Source.NOW;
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
            books.post(Books.Kind.RECORD, locality, tuple, -1);
        }
        marks.put(writer, next);
        return next;
    }

    /** The topic as one process has it. */
    Topic seenBy(Life life) {
        return new Topic() {
            @Override
            public Mark publish(String writer, long txid, long token, List<List<Value>> tuples) {
                return life.write(beforeCommit -> {
                    beforeCommit.run();
                    return StandInTopic.this.publish(writer, new Mark(txid, token, Map.of()), tuples);
                });
            }

            @Override
            public Optional<Mark> mark(String writer) {
                return life.read(() -> Optional.ofNullable(marks.get(writer)));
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
                return StandInTopic.this;
            }

            @Override
            public void prepareToPublish() {}

            @Override
            public void close() {}
        };
    }
}
