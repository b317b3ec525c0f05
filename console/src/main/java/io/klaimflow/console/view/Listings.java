package io.klaimflow.console.view;

import com.fasterxml.jackson.databind.util.RawValue;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.admin.DeadLetterAdmin;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.admin.WaiterAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.DeadLetters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sources, attempts, waiting instances and dead letters, as the page shows them. */
public final class Listings {
    private static final int LONGEST_VALUE = 2000;

    public record Source(String source) {}

    public record Attempt(long id, RawValue attempt) {}

    /** @param text the id of the text that the line is in */
    public record Waiter(
            String id,
            String program,
            String text,
            @Nullable String file,
            int line,
            String action,
            @Nullable String space,
            @Nullable String template,
            Map<String, String> bindings,
            long sinceMillis,
            @Nullable Long deadlineMillis) {}

    /** @param action where a retry goes on */
    public record Letter(
            String id,
            String program,
            String text,
            @Nullable String file,
            int line,
            String action,
            String cause,
            boolean inDoubt,
            @Nullable String refused,
            Map<String, String> bindings,
            long atMillis) {}

    private Listings() {}

    public static Source source(Sites sites, String program, String text) {
        return new Source(sites.open(Sites.DEFAULT, false)
                .read(tx -> tx.catalog().text(program, text))
                .orElseThrow(() -> new Refusal("the default store has no text " + text + " of " + program)));
    }

    public static ListPage<Attempt> attempts(Sites sites, String program) {
        return new ListPage<>(
                sites.open(Sites.DEFAULT, false).read(tx -> tx.activity().attempts(program)).stream()
                        .map(row -> new Attempt(row.id(), new RawValue(row.json())))
                        .toList(),
                null);
    }

    public static ListPage<Waiter> waiting(Sites sites, InstanceFilter filter, InstanceRef after, int limit) {
        List<Waiter> items = new ArrayList<>();
        Optional<InstanceRef> next = new WaiterAdmin(sites)
                .page(
                        filter,
                        after,
                        limit,
                        it -> items.add(new Waiter(
                                it.ref().toString(),
                                it.spot().program(),
                                it.spot().text(),
                                it.spot().line().file(),
                                it.spot().line().number(),
                                it.spot().action(),
                                it.space(),
                                it.template() == null ? null : clip(it.template()),
                                spell(it.bindings()),
                                it.sinceMillis(),
                                it.deadlineMillis().stream().boxed().findFirst().orElse(null))));
        return new ListPage<>(items, next.map(InstanceRef::toString).orElse(null));
    }

    public static ListPage<Letter> dead(Sites sites, InstanceFilter filter, InstanceRef after, int limit) {
        List<Letter> items = new ArrayList<>();
        Optional<InstanceRef> next = new DeadLetterAdmin(sites).page(filter, after, limit, entry -> {
            DeadLetters.Letter letter = entry.letter();
            items.add(new Letter(
                    entry.ref().toString(),
                    letter.program(),
                    letter.instance().text(),
                    entry.line().file(),
                    letter.line(),
                    entry.action(),
                    clip(letter.cause()),
                    letter.inDoubt(),
                    letter.refused() == null ? null : clip(letter.refused()),
                    spell(entry.bindings()),
                    letter.atMillis()));
        });
        return new ListPage<>(items, next.map(InstanceRef::toString).orElse(null));
    }

    private static Map<String, String> spell(Map<String, Value> bindings) {
        Map<String, String> spelled = new TreeMap<>();
        bindings.forEach((name, value) -> spelled.put(name, spell(value)));
        return spelled;
    }

    static String spell(Value value) {
        return clip(Json.write(value));
    }

    static String clip(String text) {
        return Values.clip(text, LONGEST_VALUE);
    }
}
