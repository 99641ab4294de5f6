package org.sdops.langchain4j;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Groups texts of like length, so that little of a batch is padding. */
final class Batches {
    private Batches() {}

    /**
     * The texts' indices, batch by batch and the longest first. With its padding, a batch has at most that many tokens,
     * or else one text.
     */
    static List<List<Integer>> of(List<long[]> texts, int mostTokens) {
        List<Integer> order = IntStream.range(0, texts.size())
                .boxed()
                .sorted(Comparator.comparingInt(index -> -texts.get(index).length))
                .toList();
        List<List<Integer>> batches = new ArrayList<>();
        for (int first = 0, end; first < order.size(); first = end) {
            int length = texts.get(order.get(first)).length;
            int last = Math.min(first + mostTokens / length, order.size());
            end = first + 1;
            // A text that would be more than a quarter padding starts the next batch.
            while (end < last && 4 * texts.get(order.get(end)).length >= 3 * length) {
                end++;
            }
            batches.add(order.subList(first, end));
        }
        return batches;
    }
}
