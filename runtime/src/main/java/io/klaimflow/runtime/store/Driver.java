package io.klaimflow.runtime.store;

/** Opens stores by URL. */
public interface Driver {
    /**
     * The URL without secrets, and in one spelling for one database as far as that shows without connecting. It is fit
     * for messages and for storing, and {@link #open} accepts it.
     *
     * @throws StoreException.Setup if the URL is not a database's
     */
    String address(String url);

    /**
     * @param create whether to set up a store where there is none; if not, that is a {@link StoreException.Absent}
     */
    Store open(String url, boolean create);

    /** Brings a store of an earlier format to this release's, if there is one. Opening it with {@code create} does that too. */
    void migrate(String url);

    /** The SQL that installs the capture. This changes nothing, and the database need not have a store. */
    Capture.Script script(String url, Capture capture);
}
