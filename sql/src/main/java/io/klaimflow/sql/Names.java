package io.klaimflow.sql;

import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Space;

/** What things are called in the database. Stores depend on these names, so they change only with the format. */
final class Names {
    private static final int HASH_CHARS = 24;

    private Names() {}

    /** Only ASCII is folded, as both databases do to a name that plain SQL leaves unquoted. */
    static String table(Space space) {
        if (space.equals(Space.FRESH)) {
            return "klaim_fresh";
        }
        StringBuilder name = new StringBuilder("space_");
        space.name().chars().forEach(c -> name.append((char) (c < 128 ? Character.toLowerCase(c) : c)));
        return name.toString();
    }

    static String quotedTable(Space space) {
        return quote(table(space));
    }

    static String index(Space space, Shape shape) {
        return part("index", space, shape.code());
    }

    static String watch(Space space, String program) {
        return part("watch", space, program);
    }

    /** Something that belongs to a space. The name needs no quotes, and no space's table can have it. */
    static String part(String kind, Space space, String detail) {
        return "klaim_" + kind + "_" + Hashes.hex(table(space) + "/" + detail, HASH_CHARS);
    }

    static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }
}
