package io.klaimflow.sql.store;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.ReadyQueue;
import io.klaimflow.sql.dialect.Session;
import java.util.ArrayList;
import java.util.List;

/** The table {@code klaim_ready}. */
record SqlReadyQueue(Session session) implements ReadyQueue {
    private static final ProgramQueue QUEUE = new ProgramQueue("klaim_ready");

    @Override
    public void add(String program, List<StoredInstance> instances) {
        session.insertAll(
                QUEUE.table(),
                InstanceColumns.columns(),
                instances,
                instance -> InstanceColumns.values(program, instance));
    }

    @Override
    public List<StoredInstance> take(String program, Limit limit) {
        List<Long> ids = new ArrayList<>();
        List<StoredInstance> taken = QUEUE.oldest(
                session, program, InstanceColumns.SIZE + " AS size, " + InstanceColumns.COLUMNS, "", limit, row -> {
                    ids.add(row.getLong(1));
                    return InstanceColumns.read(row);
                });
        session.deleteAll(QUEUE.table(), ids);
        return taken;
    }

    @Override
    public boolean any(String program) {
        return QUEUE.head(session, program).isPresent();
    }
}
