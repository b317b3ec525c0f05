package io.klaimflow.runtime.admin;

import io.klaimflow.runtime.Refusal;
import io.klaimflow.runtime.Sites;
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
public record Changes(int done, Map<String, List<Ref>> refused) {
    private static final int PER_TRANSACTION = 200;

    /** Changes some rows of one store in one transaction, and gives the reason for each that it left alone. */
    interface Change {
        Map<Ref, String> apply(Transaction tx, List<Ref> refs);
    }

    static Changes make(Sites sites, List<Ref> refs, Change change) {
        Map<String, List<Ref>> bySite = refs.stream()
                .distinct()
                .collect(Collectors.groupingBy(Ref::site, LinkedHashMap::new, Collectors.toList()));
        for (String site : bySite.keySet()) {
            if (!sites.names().contains(site)) {
                throw new Refusal("there is no site '" + site + "'; the sites are " + String.join(", ", sites.names()));
            }
        }
        int done = 0;
        Map<String, List<Ref>> refused = new LinkedHashMap<>();
        for (var site : bySite.entrySet()) {
            Store store = sites.open(site.getKey(), false);
            List<Ref> all = site.getValue();
            for (int from = 0; from < all.size(); from += PER_TRANSACTION) {
                List<Ref> some = all.subList(from, Math.min(all.size(), from + PER_TRANSACTION));
                Map<Ref, String> reasons = Stores.write(store, tx -> change.apply(tx, some));
                done += some.size() - reasons.size();
                reasons.forEach((ref, reason) ->
                        refused.computeIfAbsent(reason, r -> new ArrayList<>()).add(ref));
            }
        }
        return new Changes(done, refused);
    }
}
