package io.klaimflow.console.view;

import com.fasterxml.jackson.databind.util.RawValue;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.admin.StoreAccess;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.instance.SecretMask;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Sources, attempts and held keys, as the page shows them. */
public final class Listings {
    private static final int LONGEST_VALUE = 300;

    public record Source(String source, Diagram diagram) {}

    public record Attempt(long id, RawValue attempt) {}

    /**
     * @param key as JSON, or a hash of a long one
     * @param isBlocked whether a dead letter has it
     */
    public record HeldKey(String id, String locality, String key, long held, boolean isTaken, boolean isBlocked) {}

    private Listings() {}

    public static Source source(Sites sites, String program, String id) {
        String source = StoreAccess.existing(sites).values().stream()
                .flatMap(store -> store.read(tx -> tx.catalog().text(program, id)).stream())
                .findFirst()
                .orElseThrow(() -> new Refusal("no store has the text " + id + " of " + program));
        return new Source(source, Diagram.of(new ProgramText(id, Klaim.load(source))));
    }

    public static ListPage<Attempt> attempts(Sites sites, String program) {
        return new ListPage<>(
                sites.open(Sites.DEFAULT, false).read(tx -> tx.activity().attempts(program)).stream()
                        .map(row -> new Attempt(row.id(), new RawValue(row.json())))
                        .toList(),
                null);
    }

    public static ListPage<HeldKey> held(Sites sites, String program, InstanceRef after, int limit) {
        Set<List<String>> blocked = StoreAccess.existing(sites).values().stream()
                .flatMap(store -> store.read(tx -> tx.dead().keyedParents(program)).stream())
                .map(parent -> List.of(parent.locality(), parent.key()))
                .collect(Collectors.toSet());
        List<HeldKey> items = new ArrayList<>();
        Optional<InstanceRef> next = StoreAccess.offer(
                sites,
                after,
                limit,
                (tx, last) -> tx.keys().withHeld(program, last, limit + 1),
                Keys.Busy::id,
                (ref, key) -> items.add(new HeldKey(
                        ref.toString(),
                        key.locality(),
                        SecretMask.withoutSigningSecrets(key.key()),
                        key.held(),
                        key.isTaken(),
                        blocked.contains(List.of(key.locality(), key.key())))));
        return new ListPage<>(items, next.map(InstanceRef::toString).orElse(null));
    }

    /** The page offers to open a text that ends in three dots. */
    static String clip(String text, boolean whole) {
        return whole ? text : Values.clip(text, LONGEST_VALUE);
    }
}
