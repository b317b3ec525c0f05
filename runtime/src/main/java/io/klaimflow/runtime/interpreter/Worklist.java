package io.klaimflow.runtime.interpreter;

import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.InstanceState;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The instances that a transaction has yet to deal with, in the order of their turns. An instance's children go in front, and
 * what it starts by {@code eval} goes behind those, and behind what earlier {@code eval}s have started.
 */
final class Worklist implements Iterable<Task> {
    /** Runs of tasks, of which {@code eval}s have started all or none. No run is empty. */
    private final Deque<Deque<Task>> groups = new ArrayDeque<>();

    private Task.Turn lastTurn = new Task.Turn();

    /** Adds an instance behind all others. One that an {@code eval} has started waits for the turn of the instance before it. */
    void append(Instance instance, Task.Origin origin) {
        Deque<Task> last = groups.peekLast();
        if (!isSpawned(instance)) {
            lastTurn = new Task.Turn();
        }
        Task task = new Task(instance, origin, lastTurn);
        if (last != null && isSpawned(last.getLast().instance()) == isSpawned(instance)) {
            last.add(task);
        } else {
            groups.add(groupOf(task));
        }
    }

    void push(Task child) {
        Deque<Task> first = groups.peek();
        if (first != null && !isSpawned(first.getFirst().instance())) {
            first.push(child);
        } else {
            groups.push(groupOf(child));
        }
    }

    void spawn(Task child) {
        child.instance().state = new InstanceState.Spawned();
        Deque<Task> first = groups.peek();
        if (first != null && isSpawned(first.getFirst().instance())) {
            first.add(child);
        } else {
            groups.push(groupOf(child));
        }
    }

    @Nullable
    Task poll() {
        Deque<Task> first = groups.peek();
        if (first == null) {
            return null;
        }
        Task task = first.pop();
        if (first.isEmpty()) {
            groups.pop();
        }
        return task;
    }

    static boolean isSpawned(Instance instance) {
        return instance.state instanceof InstanceState.Spawned;
    }

    private static Deque<Task> groupOf(Task task) {
        Deque<Task> group = new ArrayDeque<>(2);
        group.add(task);
        return group;
    }

    @Override
    public Iterator<Task> iterator() {
        // A stream's flatMap would copy a whole run to give its first task.
        Iterator<Deque<Task>> rest = groups.iterator();
        return new Iterator<>() {
            private Iterator<Task> group = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                return group.hasNext() || rest.hasNext();
            }

            @Override
            public Task next() {
                group = group.hasNext() ? group : rest.next().iterator();
                return group.next();
            }
        };
    }
}
