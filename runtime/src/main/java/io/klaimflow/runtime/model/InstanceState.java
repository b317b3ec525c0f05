package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How far an instance has come with the step that it stands at. */
public sealed interface InstanceState
        permits InstanceState.Ready,
                InstanceState.Claimed,
                InstanceState.Evaluated,
                InstanceState.Waiting,
                InstanceState.Watching,
                InstanceState.Forking,
                InstanceState.Spawned,
                InstanceState.Joined,
                InstanceState.CallState,
                Joining,
                Checking,
                Ended,
                Notice {
    Map<Class<?>, String> NAMES = Map.ofEntries(
            Map.entry(Ready.class, "ready"),
            Map.entry(Claimed.class, "claimed"),
            Map.entry(Evaluated.class, "evaluated"),
            Map.entry(Waiting.class, "waiting"),
            Map.entry(Watching.class, "watching"),
            Map.entry(CallState.class, "calling"),
            Map.entry(Forking.class, "forking"),
            Map.entry(Spawned.class, "spawned"),
            Map.entry(Joining.class, "joining"),
            Map.entry(Joined.class, "joined"),
            Map.entry(Checking.class, "checking"),
            Map.entry(Ended.class, "ended"),
            Map.entry(Notice.class, "notice"));

    /** False for what is only stored and carried like an instance: it has no bindings, takes no step, and no parent counts it. */
    default boolean isInstance() {
        return true;
    }

    /** The id of the store that it must go to, whatever its step. */
    default @Nullable String boundFor() {
        return null;
    }
    /** What it is stored under; {@link #of} is the way back. */
    default String name() {
        return Objects.requireNonNull(NAMES.get(getClass()));
    }

    /** What is stored beside the name. They are one flat row, so that each has the language's limits to itself. */
    default List<Value> operands() {
        return List.of();
    }

    static InstanceState of(String name, List<Value> operands) {
        return switch (name) {
            case "ready" -> Ready.INSTANCE;
            case "claimed" -> new Claimed(operands);
            case "evaluated" -> new Evaluated(operands);
            case "waiting" -> new Waiting(operands);
            case "calling" -> CallState.of(operands);
            case "forking" -> new Forking(((Value.Num) operands.get(0)).value().intValueExact());
            case "spawned" -> new Spawned();
            case "watching" -> new Watching(operands);
            case "joining" -> Joining.of(new Row(operands));
            case "joined" -> new Joined(Cancellation.of(operands.get(0)));
            case "checking" -> Checking.of(new Row(operands));
            case "notice" -> Notice.of(new Row(operands));
            case "ended" -> Ended.of(new Row(operands));
            default -> throw new IllegalArgumentException("a stored instance has the unknown state " + name);
        };
    }

    /** It has not begun the step. */
    record Ready() implements InstanceState {
        public static final Ready INSTANCE = new Ready();
    }

    /** Its trigger has taken a tuple, whose fields are the operands, and it has yet to get its key. */
    record Claimed(List<Value> operands) implements InstanceState {}

    /** It has evaluated the fields of its {@code out}, so that every attempt puts the same tuple. */
    record Evaluated(List<Value> operands) implements InstanceState {}

    /** @param operands the actual fields of its templates; in a {@code select} with a timer, then the number of that branch */
    record Waiting(List<Value> operands) implements InstanceState {}

    /**
     * It waits for what would cancel a {@code try}: the tuple of {@code until}, the time, or an alert from the guard around it.
     * Its parent is that of the block's children.
     */
    record Watching(List<Value> operands) implements InstanceState {
        @Override
        public boolean isInstance() {
            return false;
        }
    }

    /** Its {@code each} or {@code |} has started this many children. The list of an {@code each} is in a hidden binding. */
    record Forking(int started) implements InstanceState {

        @Override
        public List<Value> operands() {
            return List.of(Value.Num.of(started));
        }
    }

    /** An {@code eval} has made it, in a turn that is not over yet. */
    record Spawned() implements InstanceState {}

    /** The children of its block have ended, by this cancellation if there is one. */
    record Joined(@Nullable Cancellation cancellation) implements InstanceState {
        @Override
        public List<Value> operands() {
            return List.of(Cancellation.toValue(cancellation));
        }
    }

    /**
     * It stands at a call of a service. The operands are the key, the request's length, its fields, and then the ending's name
     * and parts, if any.
     *
     * @param key null asks for a new one
     * @param ending null until the call is over
     */
    record CallState(
            @Nullable String key,
            List<Value> request,
            @Nullable Ending ending) implements InstanceState {
        private static CallState of(List<Value> row) {
            int end = 2 + ((Value.Num) row.get(1)).value().intValueExact();
            return new CallState(
                    row.get(0) instanceof Value.Str key ? key.value() : null,
                    row.subList(2, end),
                    end == row.size() ? null : ending(text(row.get(end)), row.subList(end + 1, row.size())));
        }

        private static Ending ending(String name, List<Value> parts) {
            return switch (name) {
                case "reply" -> new Replied(parts, true);
                case "refusal" -> new Replied(parts, false);
                case "error", "doubt" ->
                    new Failed(
                            text(parts.get(0)),
                            name.equals("doubt"),
                            parts.size() > 1 ? ((Value.Obj) parts.get(1)).fields() : Map.of());
                case "recalled" -> new Recalled(CallHistory.of(new Row(parts)));
                default -> throw new IllegalArgumentException("a stored call has the unknown ending " + name);
            };
        }

        private static String text(Value value) {
            return ((Value.Str) value).value();
        }

        public CallState ended(@Nullable Ending newEnding) {
            return new CallState(key, request, newEnding);
        }

        @Override
        public List<Value> operands() {
            List<Value> row = new ArrayList<>();
            row.add(key == null ? Value.NULL : new Value.Str(key));
            row.add(Value.Num.of(request.size()));
            row.addAll(request);
            if (ending instanceof Replied replied) {
                row.add(new Value.Str(replied.success() ? "reply" : "refusal"));
                row.addAll(replied.tuple());
            } else if (ending instanceof Failed failed) {
                row.add(new Value.Str(failed.inDoubt() ? "doubt" : "error"));
                row.add(new Value.Str(failed.cause()));
                row.add(Value.Obj.of(failed.details()));
            } else if (ending instanceof Recalled recalled) {
                row.add(new Value.Str("recalled"));
                row.addAll(recalled.history().parts());
            }
            return row;
        }
    }

    /** How a call ended. */
    sealed interface Ending {}

    /** See {@link io.klaimflow.runtime.site.Service.Reply}. */
    record Replied(List<Value> tuple, boolean success) implements Ending {}

    /**
     * @param inDoubt whether the service may have acted on a request that must not be repeated
     * @param details further fields of the error
     */
    record Failed(String cause, boolean inDoubt, Map<String, Value> details) implements Ending {}

    /** An alert has taken the call back between two attempts, or before the first. Unless it is cancelled, it is made again. */
    record Recalled(CallHistory history) implements Ending {}
}
