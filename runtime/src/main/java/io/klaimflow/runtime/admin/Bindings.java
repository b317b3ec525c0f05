package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.StoredInstance;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A stored instance's bindings. They are no {@code Value.Obj}, since together they may pass the limit of one value. */
final class Bindings {
    private Bindings() {}

    static Map<String, Value> all(StoredInstance instance) {
        return Json.parseFields(instance.bindings());
    }

    static String write(Map<String, Value> bindings) {
        return bindings.entrySet().stream()
                .map(binding -> Json.write(new Value.Str(binding.getKey())) + ":" + Json.write(binding.getValue()))
                .collect(Collectors.joining(",", "{", "}"));
    }

    /** Those that the program's author named. */
    static Map<String, Value> visible(StoredInstance instance, Step step) {
        Map<String, Value> bindings = new TreeMap<>(all(instance));
        bindings.keySet().removeAll(hiddenNames(step));
        return bindings;
    }

    static Set<String> hiddenNames(Step step) {
        return step.scope().bindings().stream()
                .filter(Scope.Binding::hidden)
                .map(Scope.Binding::name)
                .collect(Collectors.toSet());
    }
}
