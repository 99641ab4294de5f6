package org.sdops.langchain4j;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchesTest {
    @Test
    void holdEachTextOnceWithLittlePadding() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            List<long[]> texts =
                    random.ints(random.nextInt(60), 3, 90).mapToObj(long[]::new).toList();
            int mostTokens = random.nextInt(300);
            List<List<Integer>> batches = Batches.of(texts, mostTokens);
            assertEquals(
                    IntStream.range(0, texts.size()).boxed().toList(),
                    batches.stream().flatMap(List::stream).sorted().toList());
            for (List<Integer> batch : batches) {
                IntSummaryStatistics lengths = batch.stream()
                        .mapToInt(index -> texts.get(index).length)
                        .summaryStatistics();
                assertTrue(batch.size() == 1 || batch.size() * lengths.getMax() <= mostTokens);
                assertTrue(4 * lengths.getMin() >= 3 * lengths.getMax());
            }
        }
    }

    @Test
    void fillUpWithTextsOfLikeLength() {
        List<long[]> texts =
                IntStream.of(4, 10, 9, 4, 10, 8).mapToObj(long[]::new).toList();
        assertEquals(List.of(List.of(1, 4, 2), List.of(5), List.of(0, 3)), Batches.of(texts, 30));
    }
}
