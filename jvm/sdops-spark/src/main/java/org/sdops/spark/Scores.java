package org.sdops.spark;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.util.TaskCompletionListener;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.PreparedGraph;
import org.sdops.RowWise;
import scala.collection.JavaConverters;

/** A partition's rows, in each of which the graph's output replaces the last field, a struct of the fed columns. */
final class Scores implements Iterator<Row> {
    static final int SAMPLE_ROWS = 16;

    private final Iterator<Row> rows;
    private final PreparedGraph prepared;
    private final String output;
    private final Layout layout;
    private final int mostRows;
    private final Deque<Row> ready = new ArrayDeque<>();

    Scores(Iterator<Row> rows, byte[] file, String output, Layout layout, int mostRows) {
        this.rows = rows;
        this.output = output;
        this.layout = layout;
        this.mostRows = mostRows;
        try (Graph graph = Graph.fromBytes(file)) {
            prepared = graph.prepare(List.of(output), List.of());
        }
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> prepared.close());
    }

    /**
     * Scores a sample, or else a row of zeros. Refuses an output for which a row's neighbours count. Call it in a
     * scope.
     */
    static NDArray tryOn(Graph graph, String output, Layout layout, List<Row> sample) {
        PreparedGraph prepared = graph.prepare(List.of(output), List.of());
        int width = layout.width();
        double[] batch = new double[SAMPLE_ROWS * width];
        for (int i = 0; i < SAMPLE_ROWS && !sample.isEmpty(); i++) {
            layout.read(sample.get(i % sample.size()), batch, i * width);
        }
        NDArray together = run(prepared, output, layout, batch);
        RowWise.require(graph.get(output), layout.feedsOf(batch));
        // A reshape or an index can still pair rows that no single node mixes.
        NDArray wide = together.castTo(DataType.DOUBLE);
        double size = wide.where(wide.isFinite(), 0).abs().max().getDouble();
        double share = together.dataType().width() == 2 ? 0.05 : 1e-4;
        for (int i = 0; i < SAMPLE_ROWS; i++) {
            NDArray alone = run(prepared, output, layout, Arrays.copyOfRange(batch, i * width, (i + 1) * width))
                    .castTo(DataType.DOUBLE);
            NDArray own = wide.slice(0, i, 1, 1);
            Layout.require(
                    alone.length() == own.length()
                            && alone.where(alone.eq(alone), 0).allClose(own.where(own.eq(own), 0), 0, share * size),
                    "'" + output + "' depends on the other rows of a batch, so it is no score of one row");
        }
        return together;
    }

    /** A matrix, with a row for each of the batch's. */
    private static NDArray run(PreparedGraph prepared, String output, Layout layout, double[] batch) {
        long count = batch.length / layout.width();
        NDArray scores = prepared.run(layout.feedsOf(batch)).outputs().get(output);
        Layout.require(
                scores.length() > 0 && (count == 1 || (scores.rank() > 0 && scores.size(0) == count)),
                "'" + output + "' has the shape " + Arrays.toString(scores.shape()) + " for " + count
                        + " rows, but needs a part for each");
        return scores.reshape(count, -1);
    }

    @Override
    public boolean hasNext() {
        return !ready.isEmpty() || rows.hasNext();
    }

    @Override
    public Row next() {
        if (ready.isEmpty()) {
            scoreBatch();
        }
        return ready.remove();
    }

    private void scoreBatch() {
        int width = layout.width();
        double[] batch = new double[mostRows * width];
        List<Object[]> all = new ArrayList<>();
        List<Object[]> complete = new ArrayList<>();
        while (all.size() < mostRows && rows.hasNext()) {
            Row row = rows.next();
            int last = row.size() - 1;
            Object[] fields = new Object[row.size()];
            Arrays.setAll(fields, i -> i < last ? row.get(i) : null);
            all.add(fields);
            if (layout.read(row.getStruct(last), batch, complete.size() * width) == null) {
                complete.add(fields);
            }
        }
        if (!complete.isEmpty()) {
            List<Object> scores = Tasks.run(() ->
                    cellsOf(run(prepared, output, layout, Arrays.copyOf(batch, complete.size() * width))));
            for (int i = 0; i < scores.size(); i++) {
                complete.get(i)[complete.get(i).length - 1] = scores.get(i);
            }
        }
        all.forEach(fields -> ready.add(RowFactory.create(fields)));
    }

    private static List<Object> cellsOf(NDArray scores) {
        IntFunction<Object> valueAt = valuesOf(scores);
        int width = (int) scores.size(1);
        return IntStream.range(0, (int) scores.size(0))
                .mapToObj(row -> width == 1
                        ? valueAt.apply(row)
                        : JavaConverters.asScalaBuffer(IntStream.range(row * width, (row + 1) * width)
                                .mapToObj(valueAt)
                                .toList()))
                .toList();
    }

    private static IntFunction<Object> valuesOf(NDArray scores) {
        if (scores.dataType().isFloat()) {
            double[] floats = scores.toDoubleVector();
            return i -> floats[i];
        }
        if (scores.dataType() == DataType.UINT64) {
            Layout.require(scores.max().lte(Long.MAX_VALUE).getLong() != 0, "a score is too large for Spark's long");
        }
        long[] wholes = scores.toLongVector();
        return scores.dataType() == DataType.BOOL ? i -> wholes[i] != 0 : i -> wholes[i];
    }
}
