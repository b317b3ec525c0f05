package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.List;

/** No instance, but word to another store about one of its rows. It travels as instances do, and so arrives exactly once. */
public record Notice(Kind kind, String store, long id) implements InstanceState {
    public enum Kind {
        /** The instances that have paused under this guard must ask whether they are cancelled. */
        ALERT,
        /** The loop of this snapshot is over. */
        RELEASE
    }

    @Override
    public boolean isInstance() {
        return false;
    }

    @Override
    public String boundFor() {
        return store;
    }

    @Override
    public List<Value> operands() {
        return List.of(new Value.Str(kind.name()), new Value.Str(store), Value.Num.of(id));
    }

    static Notice of(Row row) {
        return new Notice(Kind.valueOf(row.text(0)), row.text(1), row.number(2));
    }
}
