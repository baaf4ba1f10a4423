package dev.turnlog.streams.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.streams.engine.ByteStore;
import dev.turnlog.streams.engine.MemoryStore;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecentRowsTest {
    private final MemoryStore stored = new MemoryStore();
    private final Counters below = new Counters();
    private final RecentRows rows = new RecentRows(10_000);
    private final ByteStore store = rows.over(new CountedStore(stored, below));

    @Test
    void itAlwaysAnswersAsTheStoreWould() {
        var random = new Random(5);
        for (int step = 0; step < 20_000; step++) {
            String key = "k" + random.nextInt(30);
            if (random.nextBoolean()) {
                byte[] value = new byte[new int[] {0, 10, 900, RecentRows.LARGEST_ROW + 1}[random.nextInt(4)]];
                random.nextBytes(value);
                store.put(key, random.nextInt(4) == 0 ? null : value);
            } else {
                assertThat(store.get(key)).isEqualTo(stored.get(key));
            }
        }
    }

    @Test
    void aRowOrItsAbsenceIsLookedUpOnceWhileItIsSmallAndRecent() {
        store.get("a");
        store.get("a");
        store.put("a", new byte[RecentRows.LARGEST_ROW]);
        store.get("a");
        assertThat(below.storeReads.count()).isEqualTo(1);

        store.put("a", new byte[RecentRows.LARGEST_ROW + 1]);
        store.get("a");
        assertThat(below.storeReads.count()).isEqualTo(2);

        IntStream.range(0, 100).forEach(i -> store.get("other" + i));
        store.get("other99");
        store.get("other0");
        assertThat(below.storeReads.count()).isEqualTo(103);
    }

    @Test
    void whatAFailedTransactionWroteIsGoneOnceItIsCleared() {
        store.get("a");
        store.put("a", new byte[1]);
        stored.put("a", null);
        rows.clear();
        assertThat(store.get("a")).isNull();
    }
}
