package io.klaimflow.runtime.store;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;

/**
 * The triggers that write the changes of a user's table into an inbox of the same database.
 *
 * @param table spelled as in {@link UserTable}
 */
public record Capture(Inbox inbox, String table, Locality.Changes kind) {
    /** A change of a database's captures. */
    public sealed interface Step {}

    /**
     * Replaces any earlier capture into the same inbox, whose tuples stay.
     *
     * @param existingRows whether each row that is there becomes an insert
     */
    public record Install(Capture capture, boolean existingRows) implements Step {}

    /** The inbox and its tuples stay. */
    public record Remove(Inbox inbox) implements Step {}

    /** Removes what {@code capture TABLE SPACE} of release 0.1 installed. */
    public record RemoveFormer(String table, Space space) implements Step {}

    /**
     * Why the capture cannot be relied on.
     *
     * @param wasInstalled whether it once worked, so that changes may have been missed
     */
    public record Fault(String cause, boolean wasInstalled) {}

    public UserTable userTable() {
        return new UserTable(table, kind.table());
    }

    /** @throws RunFailure if it has a {@link Fault}, saying what may have been missed and what mends it */
    public void require(Transaction transaction) {
        transaction.inboxes().check(this).ifPresent(fault -> {
            throw new RunFailure(describe(fault));
        });
    }

    private String describe(Fault fault) {
        String subject = "the capture of " + table + " for " + inbox.program() + " ";
        return fault.wasInstalled()
                ? subject + "must be renewed: " + fault.cause()
                        + ".\nChanges since then may have been missed. `klaim capture PROGRAM --install` renews it. With --existing it also sends"
                        + " each row again as an insert, but nothing tells of rows that were deleted meanwhile."
                : subject + "is missing: " + fault.cause()
                        + ".\nChanges until now have been missed. `klaim capture PROGRAM --install` installs it, and --existing also sends the rows that are there.";
    }
}
