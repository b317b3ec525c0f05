package io.klaimflow.console.view;

import io.klaimflow.runtime.admin.HistoryAdmin;
import io.klaimflow.runtime.admin.HistoryEntry;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Searches and histories, as the page shows them. Values are text, which a browser cannot round. */
public final class HistoryViews {
    private static final int MOST_FOUND = 100;

    public record Found(
            String id,
            String program,
            String state,
            Happening at,
            String tuple,
            @Nullable String key,
            long startedMillis,
            long lastMillis) {}

    public record Happening(
            long atMillis,
            String kind,
            String text,
            @Nullable String file,
            int line,
            String action,
            String detail) {}

    /** @param limits what the search cannot find */
    public record Search(List<Found> items, boolean hasMore, List<String> limits) {}

    /** @param rows its first waiters, calls and dead letters, by the names of their lists */
    public record Story(Found instance, List<Happening> events, Map<String, List<InstanceList.Item>> rows) {}

    private HistoryViews() {}

    public static Search find(Sites sites, String value) {
        HistoryAdmin histories = new HistoryAdmin(sites);
        List<HistoryAdmin.Summary> found = histories.find(value, null, MOST_FOUND + 1);
        return new Search(
                found.stream().limit(MOST_FOUND).map(HistoryViews::found).toList(),
                found.size() > MOST_FOUND,
                histories.limits(null));
    }

    public static Story history(Sites sites, String id) {
        HistoryAdmin.Story story = new HistoryAdmin(sites)
                .history(id)
                .orElseThrow(() -> new Refusal("No history has this id. It may have been removed."));
        Map<String, List<InstanceList.Item>> rows = new TreeMap<>();
        story.holders().forEach((state, refs) -> {
            InstanceList list = new InstanceList(
                    state == HistoryAdmin.State.CALLING
                            ? InstanceList.Kind.CALLS
                            : InstanceList.Kind.valueOf(state.name()),
                    sites);
            rows.put(
                    list.kind().name().toLowerCase(Locale.ROOT),
                    refs.stream().flatMap(ref -> list.get(ref, false).stream()).toList());
        });
        return new Story(
                found(story.summary()),
                story.entries().stream().map(HistoryViews::happening).toList(),
                rows);
    }

    private static Found found(HistoryAdmin.Summary summary) {
        return new Found(
                summary.id(),
                summary.program(),
                summary.state().word(),
                happening(summary.at()),
                Listings.clip(HistoryEntry.spell(summary.tuple()), false),
                summary.key(),
                summary.startedMillis(),
                summary.lastMillis());
    }

    private static Happening happening(HistoryEntry entry) {
        return new Happening(
                entry.atMillis(),
                entry.kind(),
                entry.text(),
                entry.line().file(),
                entry.line().number(),
                entry.action(),
                entry.detail());
    }
}
