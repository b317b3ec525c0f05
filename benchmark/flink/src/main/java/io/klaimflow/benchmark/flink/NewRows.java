package io.klaimflow.benchmark.flink;

import java.sql.SQLException;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.util.Collector;

/** At each tick, reads on from where it was. The one writer commits its rows in the order of their ids. */
@SuppressWarnings("NullAway.Init") // Flink has it set up its state.
final class NewRows extends FirstFields implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;
    private static final long POLL_MILLIS = 5;

    private long nextId;
    private transient ListState<Long> saved;

    NewRows(String url) {
        super(url);
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        saved = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("next id", Types.LONG));
        saved.get().forEach(id -> nextId = id);
    }

    @Override
    public void flatMap(Long tick, Collector<String> tuples) throws SQLException, InterruptedException {
        Thread.sleep(POLL_MILLIS);
        nextId = read(nextId, tuples);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        saved.update(List.of(nextId));
    }
}
