package dev.turnlog.ingest.ship;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FairQueueTest {
    private final FairQueue<String> queue = new FairQueue<>();

    private List<String> serve(int most, String... coming) {
        List.of(coming).forEach(queue::add);
        return queue.take(most, any -> true);
    }

    @Test
    void oneThatSeldomComesGoesBeforeTheBusyOnesAndTheseTakeTurns() {
        assertThat(serve(4, "quiet", "a", "b", "c")).containsExactly("quiet", "a", "b", "c");
        assertThat(serve(2, "c", "b", "a")).containsExactly("a", "b");
        assertThat(serve(2, "a", "b", "c")).containsExactly("c", "a");
        assertThat(serve(3, "a", "c", "quiet", "new")).containsExactly("new", "quiet", "b");
    }

    @Test
    void oneThatIsNotReadyKeepsItsPlaceAndOneThatIsRemovedIsNotServed() {
        assertThat(serve(0, "a", "b", "c", "d")).isEmpty();
        assertThat(queue.take(1, member -> !member.equals("a"))).containsExactly("b");
        queue.remove("c");
        assertThat(serve(9)).containsExactly("a", "d");
        assertThat(queue.isEmpty()).isTrue();
    }
}
