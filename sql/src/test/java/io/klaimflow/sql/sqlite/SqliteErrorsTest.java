package io.klaimflow.sql.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.sql.dialect.ErrorKind;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.sqlite.SQLiteErrorCode;

class SqliteErrorsTest {
    /** All primary result codes that are errors. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ROW       | CONSTRAINT MISMATCH TOOBIG
        OUTAGE    | BUSY LOCKED PROTOCOL SCHEMA INTERRUPT ABORT
        TOO_LARGE | NOMEM
        SETUP     | ERROR INTERNAL PERM READONLY IOERR CORRUPT NOTFOUND FULL CANTOPEN EMPTY MISUSE NOLFS AUTH FORMAT RANGE NOTADB
        """)
    void eachCodeAndItsExtendedCodesHaveOneMeaning(ErrorKind kind, String names) {
        for (String name : names.split(" ", -1)) {
            assertThat(SQLiteErrorCode.values())
                    .filteredOn(code -> code.name().matches("SQLITE_" + name + "(_.*)?"))
                    .isNotEmpty()
                    .allSatisfy(code -> assertThat(
                                    SqliteErrors.kind(SqliteErrors.code(new SQLException("", null, code.code))))
                            .as(code.name())
                            .isEqualTo(kind));
        }
    }
}
