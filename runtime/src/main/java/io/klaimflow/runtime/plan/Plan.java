package io.klaimflow.runtime.plan;

import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.store.Space;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/**
 * How a program runs. A plan is stored, so that a later run can finish this one's batches as they began.
 *
 * @param texts the ids of the program's text and of the older ones that instances still run, newest first
 * @param sites by name
 * @param placement the site of each locality
 */
public record Plan(
        String program,
        List<String> texts,
        SortedMap<String, Site> sites,
        SortedMap<String, String> placement,
        int lanes,
        List<Flow> flows) {

    /**
     * @param address without secrets
     * @param store the store's id; empty in a plan that is only shown
     */
    public record Site(String address, String store) {}

    /** The site of a table. Fresh spaces are at the default site. */
    public static String siteOf(Space space, Map<String, String> placement) {
        return placement.getOrDefault(space.name(), Sites.DEFAULT);
    }
}
