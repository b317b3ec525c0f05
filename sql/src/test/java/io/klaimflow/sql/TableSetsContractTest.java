package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.UserTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Many rows at once come to the same as one row at a time, also where one statement for them all would not. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class TableSetsContractTest extends TableFixture {
    private static final int ROWS = 200;

    TableSetsContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
                    key id, n, name;     id integer PRIMARY KEY, n integer, name text
                    id, n, name;         id integer PRIMARY KEY, n integer, name text
                    key id, n, name;     id integer PRIMARY KEY, n integer UNIQUE, name text
                    key id, n, name;     id integer PRIMARY KEY, n integer REFERENCES $own, name text
                    key id, n, name;     id integer PRIMARY KEY, n integer CHECK (n % 50 <> 0), name text
                    key id, n, name;     id integer PRIMARY KEY, n numeric(6, 1), name text, more text NOT NULL DEFAULT 'x'
                    key id, n, name;     id integer, n integer, name text, place $serial, UNIQUE (id)
                    key id, key n, name; id integer, n integer, name text, PRIMARY KEY (id, n)
                    id, n, key name;     id integer, n integer, name varchar(3) PRIMARY KEY
                    """)
    void puts(String columns, String definition) {
        for (String name : List.of("together", "singly")) {
            define("CREATE TABLE " + name + " (" + definition.replace("$own", name) + ")");
        }
        Random random = new Random(1);
        for (int round = 0; round < 2; round++) {
            List<List<Value>> tuples = tuples(
                    ROWS,
                    i -> "[" + random.nextInt(ROWS / 2) + ", "
                            + (random.nextInt(8) == 0 && !columns.contains("key n,")
                                    ? "null"
                                    : String.valueOf(random.nextInt(ROWS)))
                            + ", \"" + random.nextInt(ROWS) + " ".repeat(random.nextInt(2)) + "\"]");

            Set<Integer> refused = put(table("together", columns), tuples).keySet();

            assertThat(refused)
                    .containsExactlyElementsOf(IntStream.range(0, ROWS)
                            .boxed()
                            .filter(i -> !put(table("singly", columns), List.of(tuples.get(i)))
                                    .isEmpty())
                            .toList());
            assertThat(rows(table("together", columns))).isNotEmpty().isEqualTo(rows(table("singly", columns)));
        }
    }

    @Test
    void aClaimTakesTheOldestMatchesAndLeavesTheRowsBetweenThem() {
        define("CREATE TABLE jobs (id integer PRIMARY KEY, kind text)");
        UserTable jobs = queue("jobs", "id, kind");
        assertThat(put(jobs, tuples(30, i -> "[" + (29 - i) + (i % 2 == 0 ? ", \"odd\"]" : ", \"even\"]"))))
                .isEmpty();

        assertThat(take(jobs, pattern("_=", "\"odd\""), new Limit(10, ALL.bytes())))
                .isEqualTo(tuples(10, i -> "[" + (2 * i + 1) + ", \"odd\"]"));

        assertThat(rows(jobs, pattern("_=", "\"even\""))).hasSize(15);
        assertThat(rows(jobs, pattern("_=", "\"odd\""))).isEqualTo(tuples(5, i -> "[" + (2 * i + 21) + ", \"odd\"]"));
    }
}
