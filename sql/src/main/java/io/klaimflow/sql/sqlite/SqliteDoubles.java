package io.klaimflow.sql.sqlite;

import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.SQLException;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Spells a double with the fewest digits, from 15 on, that give the same double.  */
final class SqliteDoubles extends org.sqlite.Function {
    static final String NAME = "klaim_decimal";

    /** For our own connections, which have this function. */
    static String exactly(String value) {
        return NAME + "(" + value + ")";
    }

    /** For any connection. SQLite rounds twice, so the 17th digit can be one off, though it is still the same double. */
    static String portably(String value) {
        IntFunction<String> print = digits -> "printf('%!." + digits + "g', " + value + ")";
        IntFunction<String> ifExact =
                digits -> " WHEN CAST(" + print.apply(digits) + " AS REAL) THEN " + print.apply(digits);
        return "CASE " + value + ifExact.apply(15) + ifExact.apply(16) + " ELSE " + print.apply(17) + " END";
    }

    static BigDecimal decimal(double finite) {
        BigDecimal usual = BigDecimal.valueOf(finite);
        if (usual.precision() <= 15) {
            return usual;
        }
        // Java 17 sometimes spells a double with more digits than it needs.
        BigDecimal exact = new BigDecimal(finite);
        return IntStream.rangeClosed(15, 17)
                .mapToObj(digits -> exact.round(new MathContext(digits)))
                .filter(rounded -> rounded.doubleValue() == finite)
                .findFirst()
                .orElseThrow();
    }

    @Override
    protected void xFunc() throws SQLException {
        result(decimal(value_double(0)).toString());
    }
}
