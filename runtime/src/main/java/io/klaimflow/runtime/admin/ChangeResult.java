package io.klaimflow.runtime.admin;

import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What became of a request to retry, drop or cancel. Each id is done or refused by itself.
 *
 * @param refused by reason
 */
public record ChangeResult(int done, Map<String, List<InstanceRef>> refused) {
    private static final int PER_TRANSACTION = 200;

    /** Changes some rows of one store in one transaction, and gives the reason for each that it left alone. */
    interface Change {
        Map<InstanceRef, String> apply(Transaction tx, List<InstanceRef> refs);
    }

    static ChangeResult make(Sites sites, List<InstanceRef> refs, Change change) {
        Map<String, List<InstanceRef>> bySite = refs.stream()
                .distinct()
                .collect(Collectors.groupingBy(InstanceRef::site, LinkedHashMap::new, Collectors.toList()));
        bySite.values().forEach(some -> StoreAccess.at(sites, some.get(0)));
        int done = 0;
        Map<String, List<InstanceRef>> refused = new LinkedHashMap<>();
        for (var site : bySite.entrySet()) {
            Store store = sites.open(site.getKey(), false);
            List<InstanceRef> all = site.getValue();
            for (int from = 0; from < all.size(); from += PER_TRANSACTION) {
                List<InstanceRef> some = all.subList(from, Math.min(all.size(), from + PER_TRANSACTION));
                Map<InstanceRef, String> reasons = StoreAccess.write(store, tx -> change.apply(tx, some));
                done += some.size() - reasons.size();
                reasons.forEach((ref, reason) ->
                        refused.computeIfAbsent(reason, r -> new ArrayList<>()).add(ref));
            }
        }
        return new ChangeResult(done, refused);
    }
}
