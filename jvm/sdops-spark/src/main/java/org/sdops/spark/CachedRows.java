package org.sdops.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.storage.StorageLevel;
import org.sdops.BatchedRows;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.PreparedGraph;
import org.sdops.Scope;
import scala.Tuple2;

/** A dataset's fed columns, packed into batches once and cached. Each pass is a job, whose sums have one order. */
final class CachedRows implements BatchedRows, AutoCloseable {
    private static final int SAMPLE_ROWS = 64;
    /** The most partial sums that meet in one place. */
    private static final int FAN_IN = 32;

    private final Layout layout;
    private final JavaRDD<double[]> batches;
    private final Map<byte[], Broadcast<byte[]>> graphs = new IdentityHashMap<>();
    private final long rows;
    private final double[] sample;

    CachedRows(Dataset<Row> data, Layout layout, int batchRows) {
        this.layout = layout;
        Dataset<Row> fed = data.select(layout.columnsOf(data));
        // After a shuffle, a partition's rows arrive in any order.
        batches = fed.sortWithinPartitions(
                        Arrays.stream(fed.columns()).map(fed::col).toArray(Column[]::new))
                .javaRDD()
                .mapPartitions(part -> new Batches(part, layout, batchRows));
        batches.persist(StorageLevel.MEMORY_AND_DISK());
        try {
            int width = layout.width();
            long[] counts = batches
                    .mapPartitions(part -> List.of(countOf(part, width)).iterator())
                    .collect()
                    .stream()
                    .mapToLong(count -> count[0])
                    .toArray();
            rows = Arrays.stream(counts).sum();
            Layout.require(rows > 0, "the dataset has no rows");
            sample = sampleOf(batches, counts, width);
        } catch (Throwable failure) {
            batches.unpersist(false);
            throw failure;
        }
    }

    private static long[] countOf(Iterator<double[]> part, int width) {
        long[] count = {0};
        part.forEachRemaining(batch -> count[0] += batch.length / width);
        return count;
    }

    /** Rows at even distances. */
    private static double[] sampleOf(JavaRDD<double[]> batches, long[] counts, int width) {
        long total = Arrays.stream(counts).sum();
        List<double[]> picked = batches.mapPartitionsWithIndex(
                        (index, part) -> {
                            List<double[]> own = new ArrayList<>();
                            long first = Arrays.stream(counts, 0, index).sum();
                            while (part.hasNext()) {
                                double[] batch = part.next();
                                for (int i = 0; i < SAMPLE_ROWS; i++) {
                                    long at = (total * i / SAMPLE_ROWS - first) * width;
                                    if (at >= 0 && at < batch.length) {
                                        own.add(Arrays.copyOfRange(batch, (int) at, (int) at + width));
                                    }
                                }
                                first += batch.length / width;
                            }
                            return own.iterator();
                        },
                        false)
                .collect();
        // They were sorted, and neighbours should differ.
        return IntStream.range(0, picked.size())
                .mapToObj(i -> picked.get(i * 37 % picked.size()))
                .flatMapToDouble(Arrays::stream)
                .toArray();
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public Map<String, NDArray> sample() {
        return layout.feedsOf(sample);
    }

    /** A task that is run again replaces its first result, so nothing counts twice. */
    @Override
    public double[][] sum(Pass pass) {
        Broadcast<byte[]> graph =
                graphs.computeIfAbsent(pass.graph(), JavaSparkContext.fromSparkContext(batches.context())::broadcast);
        Layout own = layout;
        String input = pass.input();
        String output = pass.output();
        double[][] states = pass.states();
        JavaPairRDD<Integer, double[]> sums = JavaPairRDD.fromJavaRDD(batches.mapPartitionsWithIndex(
                (index, part) -> List.of(
                                new Tuple2<>(index, sumOver(part, own, new Pass(graph.value(), input, output, states))))
                        .iterator(),
                false));
        for (int left = batches.getNumPartitions(); left > FAN_IN; ) {
            left = (left + FAN_IN - 1) / FAN_IN;
            sums = sums.groupBy(sum -> sum._1() / FAN_IN, left).mapValues(CachedRows::inOrder);
        }
        double[] all = inOrder(sums.collect());
        int length = all.length / states.length;
        return IntStream.range(0, states.length)
                .mapToObj(i -> Arrays.copyOfRange(all, i * length, (i + 1) * length))
                .toArray(double[][]::new);
    }

    /** One state's sums after another's. Without a batch, there are none. */
    @SuppressWarnings("try")
    private static double[] sumOver(Iterator<double[]> batches, Layout layout, Pass pass) {
        return Tasks.run(() -> {
            PreparedGraph prepared = Graph.fromBytes(pass.graph()).prepare(List.of(pass.output()), List.of());
            List<NDArray> states =
                    Arrays.stream(pass.states()).map(NDArray::create).toList();
            double[] sums = {};
            while (batches.hasNext()) {
                try (Scope scope = Scope.open()) {
                    Map<String, NDArray> feeds = layout.feedsOf(batches.next());
                    sums = plus(
                            sums,
                            states.stream()
                                    .flatMapToDouble(state -> {
                                        feeds.put(pass.input(), state);
                                        return Arrays.stream(prepared.run(feeds)
                                                .outputs()
                                                .get(pass.output())
                                                .toDoubleVector());
                                    })
                                    .toArray());
                }
            }
            return sums;
        });
    }

    private static double[] inOrder(Iterable<Tuple2<Integer, double[]>> parts) {
        Map<Integer, double[]> sorted = new TreeMap<>();
        parts.forEach(part -> sorted.put(part._1(), part._2()));
        return sorted.values().stream().reduce(new double[0], CachedRows::plus);
    }

    private static double[] plus(double[] a, double[] b) {
        if (a.length == 0 || b.length == 0) {
            return a.length == 0 ? b : a;
        }
        return IntStream.range(0, a.length).mapToDouble(i -> a[i] + b[i]).toArray();
    }

    @Override
    public void close() {
        batches.unpersist(false);
        graphs.values().forEach(graph -> graph.destroy(false));
    }
}
