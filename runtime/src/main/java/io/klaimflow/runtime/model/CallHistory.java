package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.OptionalLong;

/**
 * What has become of a call's attempts so far.
 *
 * @param failures how many have failed
 * @param mayHaveActed whether one has ended without a reply after its request may have been sent
 * @param wasAnswered whether the service has answered one with a failure
 * @param failingSinceMillis when the call first failed, by the store's clock
 */
public record CallHistory(int failures, boolean mayHaveActed, boolean wasAnswered, OptionalLong failingSinceMillis) {
    public static final CallHistory NONE = new CallHistory(0, false, false, OptionalLong.empty());

    public boolean hasFailed() {
        return failingSinceMillis.isPresent();
    }

    public boolean mayHaveReached() {
        return mayHaveActed || wasAnswered;
    }

    static CallHistory of(Row row) {
        return new CallHistory(
                row.count(0),
                row.flag(1),
                row.flag(2),
                row.get(3) instanceof Value.Null ? OptionalLong.empty() : OptionalLong.of(row.number(3)));
    }

    List<Value> parts() {
        return List.of(
                Value.Num.of(failures),
                Value.Bool.of(mayHaveActed),
                Value.Bool.of(wasAnswered),
                hasFailed() ? Value.Num.of(failingSinceMillis.getAsLong()) : Value.NULL);
    }
}
