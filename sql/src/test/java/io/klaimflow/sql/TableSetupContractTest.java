package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.StoreException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Finding a user's table, and saying what it lacks. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class TableSetupContractTest extends TableFixture {
    TableSetupContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private void assertRefused(UserTable table, String... parts) {
        assertThatThrownBy(() -> store.schema().check(table))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageStartingWith(store.address())
                .hasMessageContainingAll(parts);
    }

    @Test
    void whatIsMissingIsNamed() {
        define(
                "CREATE TABLE orders (id $serial, price numeric, code text, twice numeric GENERATED ALWAYS AS (price * 2) STORED UNIQUE)",
                "CREATE UNIQUE INDEX some_codes ON orders (code) WHERE price > 0",
                "CREATE UNIQUE INDEX folded ON orders (code, lower(code))",
                "CREATE TABLE log (line text)",
                "CREATE VIEW cheap AS SELECT * FROM orders");

        store.schema().check(queue("orders", "key id, price"));
        store.schema().check(table("log", "line"));
        assertRefused(table("ordres", "id"), "no table `ordres`", "did you mean `orders`");
        assertRefused(table("nowhere.orders", "id"), "no schema", "nowhere");
        assertRefused(table("orders", "id, prise"), "no column `prise`", "did you mean `price`");
        assertRefused(table("orders", "id, ID"), "listed twice");
        assertRefused(table("orders", "key code, price"), "unique index on exactly (code)");
        assertRefused(table("orders", "key id, key code"), "unique index on exactly (id, code)");
        assertRefused(table("orders", "key twice"), "generated column");
        assertRefused(queue("log", "line"), "no primary key");
        assertRefused(queue("cheap", "id"), "is a view", "cannot be a queue");
        assertRefused(table("klaim_dead", "id"), "Klaimflow's own");
        assertRefused(table("a.b.c", "id"), "cannot name a table");
        assertRefused(table("", "id"), "cannot name a table");
    }

    @Test
    void namesMayHaveAnyCharacter() {
        define(
                "CREATE TABLE \"My \"\"odd\"\".t'?;%s\" (\"Key ?$'\" integer PRIMARY KEY, \"Order\" text, \"given\" text, \"tuple\" text, \"key\" text, \"ordinal\" text)");
        UserTable odd = queue("\"My \"\"odd\"\".t'?;%s\"", "key Key ?$', order, given, tuple, KEY, ordinal");

        putAll(odd, "[1, \"a\", \"b\", \"c\", \"d\", \"e\"]", "[1, \"'; --\", \"b\", \"c\", \"d\", \"e\"]");

        assertThat(rows(odd, pattern("=_____", "1"))).hasSize(1);
        assertThat(take(odd, pattern("_=____", "\"'; --\""), ALL))
                .isEqualTo(tuples("[1, \"'; --\", \"b\", \"c\", \"d\", \"e\"]"));
    }

    @Test
    void aSchemaQualifiedMixedCaseNameNeedsNoQuotes() {
        String schema = onSqlite() ? "Main" : "Sales";
        if (!onSqlite()) {
            define("CREATE SCHEMA \"Sales\"");
        }
        define("CREATE TABLE \"" + schema + "\".\"Orders\" (\"Id\" $serial, \"CustomerName\" text)");

        putAll(table(schema + ".Orders", "CustomerName"), "[\"Ada\"]");

        for (String name : List.of(schema.toLowerCase(Locale.ROOT) + ".orders", "\"" + schema + "\".\"Orders\"")) {
            assertThat(rows(table(name, "id, customername"))).isEqualTo(tuples("[1, \"Ada\"]"));
        }
    }

    @Test
    void ofNamesThatDifferInCaseTheExactOneWins() {
        assumeFalse(onSqlite(), "SQLite cannot have both");
        define("CREATE TABLE orders AS SELECT 1 AS n", "CREATE TABLE \"Orders\" AS SELECT 2 AS n, 3 AS \"N\"");

        assertThat(rows(table("Orders", "N, n"))).isEqualTo(tuples("[3, 2]"));
        assertThat(rows(table("ORDERS", "N"))).isEqualTo(tuples("[1]"));
        assertRefused(table("\"ORDERS\"", "n"), "no table `ORDERS`");
    }

    @Test
    void aTableThatIsDroppedStopsTheWorkAndRefusesNoRow() {
        define("CREATE TABLE t (n integer)");
        putAll(table("t", "n"), "[1]");
        define("DROP TABLE t");

        assertThatThrownBy(() -> put(table("t", "n"), tuples("[2]"))).isInstanceOf(StoreException.Setup.class);
    }
}
