package io.klaimflow.sql.dialect;

import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Space;

/** What things are called in the database. Stores depend on these names, so they change only with the format. */
public final class Identifiers {
    private static final int HASH_CHARS = 24;

    private Identifiers() {}

    /** Only ASCII is folded, as both databases do to a name that plain SQL leaves unquoted. */
    public static String table(Space space) {
        if (space.equals(Space.FRESH)) {
            return "klaim_fresh";
        }
        StringBuilder name = new StringBuilder("space_");
        space.name().chars().forEach(c -> name.append((char) (c < 128 ? Character.toLowerCase(c) : c)));
        return name.toString();
    }

    public static String quotedTable(Space space) {
        return quote(table(space));
    }

    public static String index(Space space, Shape shape) {
        return part("index", space, shape.code());
    }

    public static String watch(Space space, String program) {
        return part("watch", space, program);
    }

    /** The name of an index, trigger or sequence of a space. It needs no quotes, and cannot clash with a space's table. */
    public static String part(String kind, Space space, String detail) {
        return "klaim_" + kind + "_" + Hashes.hex(table(space) + "/" + detail, HASH_CHARS);
    }

    /** The inbox's table. It needs no quotes. */
    public static String inbox(Inbox inbox) {
        return "klaim_inbox_" + hash(inbox);
    }

    /** What the names of a capture's triggers and their helpers begin with. */
    public static String capture(Inbox inbox) {
        return "klaim_changes_" + hash(inbox);
    }

    private static String hash(Inbox inbox) {
        return Hashes.hex(inbox.program() + "\n" + inbox.locality(), HASH_CHARS);
    }

    public static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }
}
