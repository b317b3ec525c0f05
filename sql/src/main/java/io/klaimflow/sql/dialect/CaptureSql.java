package io.klaimflow.sql.dialect;

import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Capture;
import java.util.List;

/**
 * One database's triggers that write a table's changes into an inbox. A row of the inbox has the JSON of a {@code tuple}, the JSON of the
 * names of its {@code columns}, and a {@code fault} if it tells of something that could not be captured.
 */
public interface CaptureSql {
    /** What the script begins with, so that names without a schema are the store's. */
    List<String> preamble(Session session);

    /** Takes the locks that the steps need on users' tables, all at once. */
    default void lock(Session session, List<Capture.Step> steps) {}

    /** Makes the triggers, whose inbox is there by then. A table that cannot be followed rightly is refused. */
    List<String> create(Session session, Capture capture, boolean existingRows);

    List<String> drop(Inbox inbox);

    /** Drops what release 0.1 installed. */
    List<String> dropFormer(Session session, String table, Space space);

    /**
     * A query without parameters, for all that the triggers rest on. It gives one JSON object of strings, whose keys are {@code column},
     * {@code trigger}, {@code index} or {@code partition}, a space and a name. It is stored at the install, and compared later.
     */
    String facts(Session session, Capture capture);
}
