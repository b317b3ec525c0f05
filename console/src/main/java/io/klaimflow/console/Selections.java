package io.klaimflow.console;

import io.klaimflow.console.view.InstanceList;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.error.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The rows that a dialog has counted. An action on many rows names one of these, so that it reaches none that has come since. Each
 * serves once.
 */
final class Selections {
    private static final int KEPT = 16;
    private static final int NAMED = 3;

    /** @param first a few of its rows, for the dialog to name */
    record Selection(String selection, int count, List<InstanceList.Item> first) {}

    private final Map<String, List<InstanceRef>> byName = new LinkedHashMap<>();

    Selection make(InstanceList list, InstanceFilter filter) {
        List<InstanceRef> refs = list.refs(filter);
        String id = UUID.randomUUID().toString();
        keep(list.kind() + id, refs);
        return new Selection(
                id,
                refs.size(),
                refs.stream()
                        .limit(NAMED)
                        .flatMap(ref -> list.get(ref, false).stream())
                        .toList());
    }

    private synchronized void keep(String name, List<InstanceRef> refs) {
        byName.put(name, refs);
        if (byName.size() > KEPT) {
            byName.remove(byName.keySet().iterator().next());
        }
    }

    synchronized List<InstanceRef> take(InstanceList.Kind kind, String id) {
        List<InstanceRef> refs = byName.remove(kind + id);
        if (refs == null) {
            throw new Refusal(
                    "That selection has been used or has lapsed, and nothing was done. Choose the rows again.");
        }
        return refs;
    }
}
