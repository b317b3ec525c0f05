package io.klaimflow.sql;

import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.SQLException;
import java.util.stream.IntStream;

/** Spells a double with the fewest digits, from 15 on, that give the same double. In each expression, $ is the double. */
final class SqliteDoubles extends org.sqlite.Function {
    static final String NAME = "klaim_decimal";

    /** For our own connections, which have this function. */
    static final String EXACTLY = NAME + "($)";

    /** For any connection. SQLite rounds twice, so the 17th digit can be one off, though it is still the same double. */
    static final String PORTABLY = "CASE $ WHEN CAST(printf('%!.15g', $) AS REAL) THEN printf('%!.15g', $)"
            + " WHEN CAST(printf('%!.16g', $) AS REAL) THEN printf('%!.16g', $) ELSE printf('%!.17g', $) END";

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
