package io.klaimflow.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.dialect.ErrorKind;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresErrorsTest {
    /** Every class of PostgreSQL's appendix of error codes, and each code that means something else than its class. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        warnings and no data       | ROW       | 01000 02000 20000 21000
        data and constraints       | ROW       | 22001 22003 22P02 22023 23502 23503 23505 23514 23P01 40002 44000
        raised by a trigger        | ROW       | 09000 27000 2F000 38000 39000 39004 P0001 P0002 P0003 P0004 ZZ013
        a row past a limit         | ROW       | 54000 54001
        connections                | OUTAGE    | 08000 08001 08003 08006 08007 08P01 53300 HV00N
        conflicts                  | OUTAGE    | 40001 40003 40P01 55006 55P03 72000
        a server that comes or goes | OUTAGE   | 57P01 57P02 57P03 57P05 53000 25006 25P03
        time and memory            | TOO_LARGE | 57014 25P04 53200 53400
        logins and rights          | SETUP     | 08004 28000 28P01 42501 0L000 0P000
        names and SQL              | SETUP     | 3D000 3F000 42601 42703 42P01 42P05 26000 34000 0A000 03000 10608
        states                     | SETUP     | 0B000 0F000 0Z000 24000 25001 25P02 2BP01 2D000 3B001 55000 55P02
        a function that is broken  | SETUP     | 2F002 2F005 38001 39001 39P01
        a sequence that is used up | SETUP     | 2200H
        the server itself          | SETUP     | 53100 54011 57P04 58030 58P01 F0000 HV000 XX000 XX001
        """)
    void eachCodeHasOneMeaning(String name, ErrorKind kind, String codes) {
        assertThat(codes.split(" ", -1))
                .allSatisfy(
                        code -> assertThat(PostgresErrors.kind(code)).as(code).isEqualTo(kind));
    }

    @Test
    void anErrorOfTheDriverIsNeverARows() {
        SQLException ownError = new SQLException("the driver's own", "22023");

        assertThat(PostgresErrors.rowError(ownError)).isEmpty();
        assertThat(PostgresErrors.classify("db", ownError)).isInstanceOf(StoreException.Setup.class);
    }
}
