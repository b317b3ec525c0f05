package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.model.CauseCount;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

/**
 * The dead letters, waiting instances or calls that are at one action for one reason.
 *
 * @param cause with {@code …} where theirs differ; empty if they have none
 * @param isRetried whether they were dead letters there, and have been retried
 */
public record InstanceGroup(
        String id, String text, SourceLine line, String action, String cause, boolean isRetried, long count) {
    /** What differs between the messages of one fault: quoted values, and numbers other than HTTP's statuses. */
    private static final Pattern DATA = Pattern.compile(
            "\"(?:[^\"\\\\]++|\\\\.?)*+\"?|\\{.*|\\[.*|(?<!status |answered \\(|[0-9])[0-9]++(?:\\.[0-9]++)?",
            Pattern.DOTALL);

    /** One that is at the step, and its cause as it may be shown. */
    record Sample(SourceLine line, String action, String cause) {}

    static String id(StoredInstance instance, int line, String cause) {
        String counted = cause.substring(
                0,
                cause.offsetByCodePoints(0, Math.min(cause.codePointCount(0, cause.length()), CauseCount.CAUSE_CHARS)));
        return id(new CauseCount(instance.text(), instance.position(), line, counted, instance.retries() > 0, 1, 0));
    }

    static String id(CauseCount some) {
        return Hashes.hex(
                String.join(
                        " ",
                        some.text(),
                        Integer.toString(some.position()),
                        Integer.toString(some.line()),
                        Boolean.toString(some.isRetried()),
                        general(some.cause())),
                16);
    }

    private static String general(String cause) {
        return DATA.matcher(cause).replaceAll("…");
    }

    /**
     * The largest few, with those that failed again first.
     *
     * @param samples gives nothing for one that has gone meanwhile
     */
    static List<InstanceGroup> of(
            Sites sites,
            Function<Transaction, List<CauseCount>> counts,
            int most,
            Function<InstanceRef, Optional<Sample>> samples) {
        Map<String, List<Map.Entry<String, CauseCount>>> byId = new LinkedHashMap<>();
        StoreAccess.existing(sites).forEach((site, store) -> store.read(counts)
                .forEach(some -> byId.computeIfAbsent(id(some), unseen -> new ArrayList<>())
                        .add(Map.entry(site, some))));
        ToLongFunction<List<Map.Entry<String, CauseCount>>> size = parts ->
                parts.stream().mapToLong(part -> part.getValue().count()).sum();
        return byId.values().stream()
                .sorted(Comparator.comparing((List<Map.Entry<String, CauseCount>> parts) ->
                                parts.get(0).getValue().isRetried())
                        .thenComparingLong(size)
                        .reversed())
                .limit(most)
                .flatMap(parts -> {
                    CauseCount first = parts.get(0).getValue();
                    boolean isAlike = parts.stream()
                            .allMatch(part -> part.getValue().cause().equals(first.cause()));
                    return samples
                            .apply(new InstanceRef(parts.get(0).getKey(), first.firstId()))
                            .map(sample -> new InstanceGroup(
                                    id(first),
                                    first.text(),
                                    sample.line(),
                                    sample.action(),
                                    Values.clip(
                                            isAlike ? sample.cause() : general(sample.cause()), CauseCount.CAUSE_CHARS),
                                    first.isRetried(),
                                    size.applyAsLong(parts)))
                            .stream();
                })
                .toList();
    }
}
