package org.sdops.langchain4j;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.sdops.AxisRange;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.PreparedGraph;
import org.sdops.Scope;
import org.sdops.Variable;

/** A BERT-like model with its pooling: from the token ids of some texts to a vector of length 1 for each. */
final class Encoder implements AutoCloseable {
    private static final String IDS = "input_ids";
    private static final String MASK = "attention_mask";
    private static final String TYPES = "token_type_ids";

    private final Map<String, DataType> inputs = new HashMap<>();
    private final String output;
    private final PreparedGraph prepared;

    Encoder(Graph graph, Pooling pooling) {
        graph.inputs().forEach(input -> inputs.put(input.name(), input.dataType()));
        if (!inputs.keySet().containsAll(List.of(IDS, MASK))
                || !List.of(IDS, MASK, TYPES).containsAll(inputs.keySet())) {
            throw new IllegalArgumentException("an embedding model takes " + IDS + ", " + MASK + " and perhaps " + TYPES
                    + ", but this one takes " + inputs.keySet());
        }
        Variable pooled = pooled(graph.outputs().get(0).castTo(DataType.FLOAT), graph.get(MASK), pooling);
        output = pooled.divNoNan(pooled.norm2(true, 1)).name();
        prepared = Scope.unregister(graph.prepare(output));
    }

    /** A sum does for the mean, since the vector is scaled afterwards. */
    private static Variable pooled(Variable tokens, Variable mask, Pooling pooling) {
        boolean isPooled = tokens.shape().filter(shape -> shape.length == 2).isPresent();
        if (isPooled) {
            return tokens;
        }
        return switch (pooling) {
            case MEAN -> tokens.mul(mask.castTo(DataType.FLOAT).expandDims(-1)).sum(1);
            case CLS -> tokens.get(AxisRange.all(), AxisRange.at(0));
        };
    }

    /** Runs the texts as one batch. The shorter ones are padded. */
    float[][] encode(List<long[]> texts) {
        int length = texts.stream().mapToInt(ids -> ids.length).max().orElseThrow();
        long[] ids = new long[texts.size() * length];
        long[] mask = new long[ids.length];
        for (int row = 0; row < texts.size(); row++) {
            long[] own = texts.get(row);
            System.arraycopy(own, 0, ids, row * length, own.length);
            Arrays.fill(mask, row * length, row * length + own.length, 1);
        }
        Map<String, long[]> elements = Map.of(IDS, ids, MASK, mask, TYPES, new long[ids.length]);
        Scope scope = Scope.open();
        try (scope) {
            Map<String, NDArray> feeds = new HashMap<>();
            inputs.forEach((name, type) -> feeds.put(
                    name,
                    NDArray.create(elements.get(name), texts.size(), length).castTo(type)));
            return prepared.run(feeds).output(output).toFloatMatrix();
        }
    }

    @Override
    public void close() {
        prepared.close();
    }
}
