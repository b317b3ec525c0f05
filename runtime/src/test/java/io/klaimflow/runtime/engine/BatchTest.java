package io.klaimflow.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class BatchTest {
    private final Batch batch = new Batch("stream", 5, -7, 6, 3, new byte[] {1, 2});

    @Test
    void itSurvivesTheWire() {
        assertThat(Batch.fromBytes(batch.toBytes())).usingRecursiveComparison().isEqualTo(batch);
    }

    @Test
    void aStagesTokenDependsOnItsInputItsOutputAndItsPast() {
        long token = batch.onward(1, new byte[] {1}).token();
        assertThat(batch.onward(1, new byte[] {1}).token()).isEqualTo(token);
        assertThat(List.of(
                        batch.onward(2, new byte[] {1}).token(),
                        batch.onward(1, new byte[] {2}).token(),
                        new Batch("stream", 5, 8, 6, 3, batch.payload())
                                .onward(1, new byte[] {1})
                                .token()))
                .doesNotContain(token);
    }
}
