package io.klaimflow.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.runtime.model.Seek;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class QueueHeadCacheTest {
    private final AtomicLong nanos = new AtomicLong();
    private final QueueHeadCache marks = new QueueHeadCache(nanos::get);
    private final TreeSet<Long> rows = new TreeSet<>(List.of(6L, 7L, 8L, 9L, 10L, 11L));
    private long transaction = 100;
    private long searchedAfter;

    @Test
    void aRowFromARunningWriterIsNotOvertakenByThatWritersNext() {
        for (long id = 6; id <= 9; id++) {
            assertThat(claim(50)).isEqualTo(id);
        }
        rows.add(5L);

        assertThat(claim(Long.MAX_VALUE)).isEqualTo(5);
    }

    @Test
    void withoutOlderWritersSearchesSkipWhatIsDead() {
        for (long id = 6; id <= 10; id++) {
            assertThat(claim(Long.MAX_VALUE)).isEqualTo(id);
        }

        assertThat(searchedAfter).isEqualTo(7);
    }

    private long claim(long oldestOtherWriter) {
        long own = ++transaction;
        long head = marks.head(
                        "queue",
                        afterId -> {
                            searchedAfter = afterId;
                            nanos.addAndGet(afterId == Seek.START ? 10_000_000 : 0);
                            return rows.tailSet(afterId, false).stream()
                                    .mapToLong(Long::longValue)
                                    .findFirst();
                        },
                        () -> new QueueHeadCache.Writers(Math.min(own, oldestOtherWriter), own),
                        Runnable::run)
                .orElseThrow();
        rows.remove(head);
        return head;
    }
}
