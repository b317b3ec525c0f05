package io.klaimflow.console.view;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.CallAdmin;
import io.klaimflow.runtime.admin.DeadLetterAdmin;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.admin.InstanceGroup;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.admin.WaiterAdmin;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.DeadLetters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The waiting instances, the calls or the dead letters, as the page shows them. */
public record InstanceList(Kind kind, Sites sites) {
    private static final int MOST_GROUPS = 30;

    public enum Kind {
        WAITING,
        CALLS,
        DEAD
    }

    /**
     * @param instance the id of its history
     * @param text the id of the text that the line is in
     * @param cause of a dead letter, or a call's last error
     * @param sinceMillis when it began to wait, or died
     * @param dueMillis its deadline, or its next attempt
     * @param tries a call's failed attempts, or a dead letter's retries
     * @param held how many tuples are held behind a dead letter's key
     */
    public record Item(
            String id,
            @Nullable String instance,
            String program,
            String text,
            @Nullable String file,
            int line,
            String action,
            Map<String, String> bindings,
            List<Awaited> awaited,
            @Nullable String cause,
            @Nullable Long sinceMillis,
            @Nullable Long dueMillis,
            int tries,
            boolean inDoubt,
            boolean canRetry,
            long held) {}

    public record Awaited(String space, String template) {}

    public List<InstanceGroup> groups(String program) {
        return switch (kind) {
            case WAITING -> new WaiterAdmin(sites).groups(program, MOST_GROUPS);
            case CALLS -> new CallAdmin(sites).groups(program, MOST_GROUPS);
            case DEAD -> new DeadLetterAdmin(sites).groups(program, MOST_GROUPS);
        };
    }

    public List<InstanceRef> refs(InstanceFilter filter) {
        return switch (kind) {
            case WAITING -> new WaiterAdmin(sites).refs(filter);
            case CALLS -> new CallAdmin(sites).refs(filter);
            case DEAD -> new DeadLetterAdmin(sites).refs(filter);
        };
    }

    public ListPage<Item> page(InstanceFilter filter, InstanceRef after, int limit) {
        List<Item> items = new ArrayList<>();
        Optional<InstanceRef> next =
                switch (kind) {
                    case WAITING ->
                        new WaiterAdmin(sites).page(filter, after, limit, entry -> items.add(item(entry, false)));
                    case CALLS ->
                        new CallAdmin(sites).page(filter, after, limit, entry -> items.add(item(entry, false)));
                    case DEAD ->
                        new DeadLetterAdmin(sites).page(filter, after, limit, entry -> items.add(item(entry, false)));
                };
        return new ListPage<>(items, next.map(InstanceRef::toString).orElse(null));
    }

    /** @param whole whether long values are left as they are */
    public Optional<Item> get(InstanceRef ref, boolean whole) {
        return switch (kind) {
            case WAITING -> new WaiterAdmin(sites).get(ref).map(entry -> item(entry, whole));
            case CALLS -> new CallAdmin(sites).get(ref).map(entry -> item(entry, whole));
            case DEAD -> new DeadLetterAdmin(sites).get(ref).map(entry -> item(entry, whole));
        };
    }

    private static Item item(WaiterAdmin.Entry waiter, boolean whole) {
        WaiterAdmin.Spot spot = waiter.spot();
        return new Item(
                waiter.ref().toString(),
                HistoryRef.idOf(waiter.history()),
                spot.program(),
                spot.text(),
                spot.line().file(),
                spot.line().number(),
                spot.action(),
                spell(waiter.bindings(), whole),
                waiter.awaited().stream()
                        .map(wanted -> new Awaited(wanted.space(), Listings.clip(wanted.template(), whole)))
                        .toList(),
                null,
                waiter.sinceMillis(),
                boxed(waiter.deadlineMillis()),
                0,
                false,
                false,
                0);
    }

    private static Item item(CallAdmin.Entry call, boolean whole) {
        return new Item(
                call.ref().toString(),
                HistoryRef.idOf(call.history()),
                call.program(),
                call.text(),
                call.line().file(),
                call.line().number(),
                call.action(),
                spell(call.bindings(), whole),
                List.of(),
                call.lastError(),
                null,
                boxed(call.nextMillis()),
                call.attempts(),
                false,
                call.nextMillis().isPresent(),
                0);
    }

    private static Item item(DeadLetterAdmin.Entry entry, boolean whole) {
        DeadLetters.Letter letter = entry.letter();
        StoredInstance stored = letter.instance();
        return new Item(
                entry.ref().toString(),
                HistoryRef.idOf(stored.history()),
                letter.program(),
                stored.text(),
                entry.line().file(),
                letter.line(),
                entry.action(),
                letter.refused() == null
                        ? spell(entry.bindings(), whole)
                        : Map.of("input", Listings.clip(letter.refused(), whole)),
                List.of(),
                Listings.clip(letter.cause(), whole),
                letter.atMillis(),
                null,
                stored.retries(),
                letter.inDoubt(),
                letter.refused() == null,
                entry.held());
    }

    private static @Nullable Long boxed(OptionalLong millis) {
        return millis.isPresent() ? Long.valueOf(millis.getAsLong()) : null;
    }

    private static Map<String, String> spell(Map<String, Value> bindings, boolean whole) {
        Map<String, String> spelled = new TreeMap<>();
        bindings.forEach((name, value) -> spelled.put(name, Listings.clip(Json.write(value), whole)));
        return spelled;
    }
}
