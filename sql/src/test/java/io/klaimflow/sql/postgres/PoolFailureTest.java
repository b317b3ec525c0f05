package io.klaimflow.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.runtime.store.StoreException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PoolFailureTest {
    @Test
    void aCheckoutThatTimesOutIsAnOutage() {
        for (String message : List.of("Timeout waiting for idle object", "the checkout has timed out")) {
            assertThat(PostgresErrors.dataSourceFailure("db", new SQLException(message)))
                    .isInstanceOf(StoreException.Outage.class);
        }
    }

    @Test
    void aClosedPoolOrAWrongUrlIsNot() {
        for (String message : List.of("the pool has been closed", "bad URL jdbc:x?connectTimeout=1")) {
            assertThat(PostgresErrors.dataSourceFailure("db", new SQLException(message)))
                    .isInstanceOf(StoreException.Setup.class);
        }
    }
}
