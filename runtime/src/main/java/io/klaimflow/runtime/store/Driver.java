package io.klaimflow.runtime.store;

import java.util.List;

/** Opens stores by URL. */
public interface Driver {
    /**
     * The URL without secrets, and in one spelling for one database as far as that shows without connecting. It is fit
     * for messages and for storing, and {@link #open} accepts it.
     *
     * @throws StoreException.Setup if the URL is not a database's
     */
    String address(String url);

    /** What opening may change. Without a store, all but {@link #CREATE} throw a {@link StoreException.Absent}. */
    enum Access {
        /** Nothing, so a store of an earlier format is refused. */
        LOOK,
        MIGRATE,
        /** It migrates a store, or sets one up. */
        CREATE
    }

    Store open(String url, Access access);

    /** The statements that take these steps, for one transaction. This changes nothing, and the database need not have a store. */
    List<String> script(String url, List<Capture.Step> steps);
}
