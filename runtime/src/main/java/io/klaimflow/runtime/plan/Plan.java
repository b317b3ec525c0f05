package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.site.Endpoints;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Capture;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;

/**
 * How a program runs. A plan is stored, so that a later run can finish this one's batches as they began.
 *
 * @param texts the ids of the program's text and of the older ones that instances still run, newest first
 * @param sites by name
 * @param placement the site of each locality that lives in a database
 * @param tables the name of the user's table behind each locality that has one
 */
public record Plan(
        String program,
        List<String> texts,
        SortedMap<String, Site> sites,
        SortedMap<String, String> placement,
        SortedMap<String, String> tables,
        int lanes,
        List<Flow> flows) {

    /**
     * @param address without secrets
     * @param store the store's id; empty in a plan that is only shown
     */
    public record Site(String address, String store) {}

    public UserTable table(Space space) {
        return new UserTable(Objects.requireNonNull(tables.get(space.name())), (Locality.Table) space.kind());
    }

    public Capture capture(String locality, Locality.Changes kind) {
        return new Capture(new Inbox(program, locality), Objects.requireNonNull(tables.get(locality)), kind);
    }

    /** Tells the user of each flow that has fewer lanes than were asked for, because the order of its tuples matters. */
    public List<String> laneNotes() {
        return flows.stream()
                .filter(flow -> flow.kind() == Flow.Kind.TRIGGER && flow.lanes() < lanes)
                .map(
                        flow -> "the triggers on " + flow.locality()
                                + " stay on one lane, because they change rows of a table, or feed a trigger that does or that has a key; by(...) would spread them")
                .toList();
    }

    /** Only a process that will call the services needs this. */
    public void prepareServices(Endpoints endpoints) {
        flows.stream().filter(flow -> flow.kind() == Flow.Kind.CALLS).forEach(flow -> endpoints
                .service(Objects.requireNonNull(flow.locality()))
                .prepare());
    }

    public StepGraph graph(ProgramTexts all) {
        return new StepGraph(all, space -> siteOf(space, placement), tables);
    }

    /** The site of a table. The default site has the fresh spaces, and what is kept for services, clocks and topics. */
    public static String siteOf(Space space, Map<String, String> placement) {
        return placement.getOrDefault(space.name(), Sites.DEFAULT);
    }
}
