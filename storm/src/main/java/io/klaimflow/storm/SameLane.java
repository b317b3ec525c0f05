package io.klaimflow.storm;

import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.task.WorkerTopologyContext;

/** Sends from the nth task of one component to the nth task of the next. */
final class SameLane implements CustomStreamGrouping {
    private static final long serialVersionUID = 1;

    private final HashMap<Integer, List<Integer>> targetOfTask = new HashMap<>();

    @Override
    public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> targetTasks) {
        // A task's index, which is its lane, is its place among the sorted ids.
        List<Integer> sources = context.getComponentTasks(stream.get_componentId()).stream()
                .sorted()
                .toList();
        List<Integer> targets = targetTasks.stream().sorted().toList();
        for (int lane = 0; lane < sources.size(); lane++) {
            targetOfTask.put(sources.get(lane), List.of(targets.get(lane)));
        }
    }

    @Override
    public List<Integer> chooseTasks(int taskId, List<Object> values) {
        return Objects.requireNonNull(targetOfTask.get(taskId));
    }
}
