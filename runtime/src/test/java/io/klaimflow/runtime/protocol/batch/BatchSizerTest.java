package io.klaimflow.runtime.protocol.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BatchSizerTest {
    @Test
    void itShrinksAtOnceAndGrowsByDoublingAfterLightBatches() {
        BatchSizer sizer = new BatchSizer(10);
        sizer.limitTo(0);
        sizer.passed(false);
        List<Integer> sizes = new ArrayList<>();
        for (int batch = 0; batch < 6; batch++) {
            sizes.add(sizer.current());
            sizer.passed(true);
        }
        assertThat(sizes).containsExactly(1, 2, 4, 8, 10, 10);
    }

    @Test
    void aSizeThatOverloadedTheDatabaseIsNotTriedAgainSoon() {
        BatchSizer sizer = new BatchSizer(5000);
        sizer.overloaded(2000);
        List<Integer> sizes = new ArrayList<>();
        for (int batch = 0; batch < 33; batch++) {
            sizes.add(sizer.current());
            sizer.passed(true);
        }
        assertThat(sizes.subList(0, 32)).containsOnly(500);
        assertThat(sizes).endsWith(1000);
    }
}
