package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.store.Store;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Progress rows show that a store was restored only as long as their plan is in force. So before a plan's streams are closed,
 * each store moves on a generation and the others take note. A copy from before that can then be told for good.
 */
public record Generations(String program, List<Store> stores) {
    /** A store that is behind what another has noted of it. */
    public record Lag(Store store, long generation) {
        public Gap gap() {
            return new Gap(
                    store.address(),
                    "it is from before the last change of the program's text, sites or flags",
                    "what the program did there since its copy was made may be lost or repeated");
        }
    }

    public void advance() {
        if (stores.size() < 2) {
            return;
        }
        require();
        Map<String, Long> next = new LinkedHashMap<>();
        for (Store store : stores) {
            next.put(store.id(), own(store) + 1);
            note(store, Map.of(store.id(), Objects.requireNonNull(next.get(store.id()))));
        }
        stores.forEach(store -> note(store, next));
    }

    public void require() {
        lags().stream().findFirst().ifPresent(lag -> {
            throw lag.gap().stop();
        });
    }

    /** The notes are read first, since the stores may move on meanwhile. */
    public List<Lag> lags() {
        Map<String, Long> noted = new HashMap<>();
        stores.forEach(store -> known(store).forEach((id, generation) -> noted.merge(id, generation, Math::max)));
        return stores.stream()
                .map(store -> new Lag(store, noted.getOrDefault(store.id(), 0L)))
                .filter(lag -> lag.generation() > 0 && own(lag.store()) < lag.generation())
                .toList();
    }

    public void accept(Lag lag) {
        note(lag.store(), Map.of(lag.store().id(), lag.generation()));
    }

    private long own(Store store) {
        return known(store).getOrDefault(store.id(), 0L);
    }

    private Map<String, Long> known(Store store) {
        return store.read(transaction -> transaction.catalog().generations(program));
    }

    private void note(Store store, Map<String, Long> generations) {
        store.write(transaction -> {
            generations.forEach((id, generation) -> transaction.catalog().raiseGeneration(program, id, generation));
            return generations;
        });
    }
}
