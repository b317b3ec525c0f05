package io.klaimflow.api;

import io.klaimflow.api.internal.ClientBuilder;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;

/**
 * A default store, and the sites of the localities that live elsewhere. An application needs one, and keeps it open.
 *
 * <pre>{@code
 * try (Klaimflow klaim = Klaimflow.open("shop.db");
 *         Run run = klaim.start(Program.compile("orders", text))) {
 *     klaim.space("orders").out(Tuple.of("A-17", 250));
 *     run.drain();
 * }
 * }</pre>
 *
 * <p>Whatever reaches a database, here or on a {@link Space} or {@link Run}, may throw a {@link KlaimException}, and throws an
 * {@link IllegalStateException} once this is closed.
 */
public interface Klaimflow extends AutoCloseable {
    /**
     * Opens a store, and makes its tables if they are not there.
     *
     * @param url the path of a SQLite file, or a URL that starts with {@code postgres://} or {@code jdbc:postgresql://}
     */
    static Klaimflow open(String url) {
        return builder(url).open();
    }

    /**
     * Opens the store in a data source's database, and makes its tables if they are not there. The data source stays yours to
     * close.
     *
     * <p>A PostgreSQL connection is borrowed for one transaction at a time and goes back as it came, so give a pool. It must
     * not come in the middle of a transaction. A SQLite data source only names the file, to which Klaimflow connects by itself.
     */
    static Klaimflow open(DataSource source) {
        return builder(source).open();
    }

    /** Like {@link #open(String)}, for localities with sites of their own. */
    static Builder builder(String url) {
        return new ClientBuilder(url);
    }

    /** Like {@link #open(DataSource)}, for localities with sites of their own. */
    static Builder builder(DataSource source) {
        return new ClientBuilder(source);
    }

    /**
     * Gives a space, and makes it if it is new. The first call for a name uses a connection of its own, so make it before you
     * begin a transaction.
     *
     * @param name of a {@code sql} locality, or a fresh space's {@code ~name} as a tuple holds it
     * @throws RefusalException if no space can have that name
     */
    Space space(String name);

    /** Starts the program with the {@linkplain RunOptions#defaults default options}. */
    default Run start(Program program) {
        return start(program, RunOptions.defaults());
    }

    /**
     * Starts the program on threads of this process, and returns once it runs. It first takes over whatever earlier runs under
     * the program's name have left unfinished, also after a crash or an edit.
     *
     * @throws RefusalException if the sites do not fit the program, as when a service has none
     */
    Run start(Program program, RunOptions options);

    /**
     * Gives the newest 1,000 recorded instances that have the value as their key, or as a field of their starting tuple.
     *
     * @param value a string, number or boolean; {@code 4711} and {@code "4711"} find the same
     */
    List<InstanceSummary> find(Object value);

    /** Gives what the instance has done, oldest first. It is empty if no history has that id, as once it has been removed. */
    List<HistoryEvent> history(String id);

    /** Closes the runs that were started here, and then the connections. Threads that wait for a tuple are let go. */
    @Override
    void close();

    /**
     * Says where localities live, as {@code klaim.toml} does for the command. A space or table with no site lives in the default
     * store. A later site for a locality replaces an earlier one.
     */
    interface Builder {
        /** Gives the locality a database, an {@code http(s)://} or {@code java:} service, or a {@code kafka://} topic. */
        Builder site(String locality, String url);

        /** Gives the locality a database, which is used as by {@link Klaimflow#open(DataSource)}. */
        Builder site(String locality, DataSource source);

        /** Binds a {@code service} locality to an object, which stays yours to close. */
        Builder service(String locality, Service service);

        /**
         * Sets one of the keys that {@code klaim.toml} has under {@code [sites.LOCALITY]}, such as {@code attempts}.
         *
         * @param value a string, number, boolean, {@link java.time.Duration} or map
         * @throws IllegalArgumentException if it is of another type
         */
        Builder setting(String locality, String key, Object value);

        /**
         * The setting {@code atomic_time}: how long an {@code atomic} block may take before it is an error of its instance.
         *
         * @throws IllegalArgumentException if it is not positive
         */
        Builder atomicTime(Duration limit);

        /**
         * The setting {@code atomic_memory}: how many bytes an {@code atomic} block, or one {@code inall} or {@code readall}, may hold.
         *
         * @throws IllegalArgumentException if it is not positive
         */
        Builder atomicMemory(long bytes);

        /**
         * The setting {@code history}: for how long an instance's history is kept after its end. Zero records none.
         *
         * @throws IllegalArgumentException if it is negative
         */
        Builder history(Duration keep);

        /** The setting {@code history_all}: whether instances that go straight through are recorded too. */
        Builder historyAll(boolean all);

        /**
         * Checks the settings, and opens the default store. Other sites are reached when they are first needed.
         *
         * @throws RefusalException if a URL or a setting is wrong
         */
        Klaimflow open();
    }
}
