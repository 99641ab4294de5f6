import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Optimizer;
import org.sdops.RandomArrays;
import org.sdops.Variable;

/** For training.py: prints the median seconds of a step. Its arguments are the rule, the rows, and the network. */
public final class Training {
    private static final RandomArrays RANDOM = new RandomArrays(1);

    private Training() {}

    /** The network is an ONNX file that sorts images into 1,000 classes, or the widths of a perceptron's layers. */
    public static void main(String[] arguments) {
        long rows = Long.parseLong(arguments[1]);
        if (arguments[2].endsWith(".onnx")) {
            Graph graph = Graph.load(Path.of(arguments[2]));
            graph.setTrainingMode(true);
            time(arguments[0], graph, graph.get("y"), batches(2, rows, 1000, 3, 224, 224), 8);
            return;
        }
        long[] widths = Arrays.stream(arguments).skip(2).mapToLong(Long::parseLong).toArray();
        Graph graph = new Graph();
        Variable layer = graph.placeholder("x", DataType.FLOAT, -1, widths[0]);
        for (int i = 1; i < widths.length; i++) {
            double bound = 1 / Math.sqrt(widths[i - 1]);
            layer = (i == 1 ? layer : layer.relu())
                    .matmul(graph.variable("", RANDOM.uniform(-bound, bound, DataType.FLOAT, widths[i - 1], widths[i])))
                    .add(graph.variable("", RANDOM.uniform(-bound, bound, DataType.FLOAT, widths[i])));
        }
        time(arguments[0], graph, layer, batches(16, rows, widths[widths.length - 1], widths[0]), 400);
    }

    private static List<Map<String, NDArray>> batches(int count, long rows, long classes, long... rowShape) {
        long[] shape = LongStream.concat(LongStream.of(count * rows), Arrays.stream(rowShape)).toArray();
        NDArray labels = RANDOM.permutation(shape[0]).mod(classes);
        return RANDOM.batches(Map.of("x", RANDOM.normal(0, 1, DataType.FLOAT, shape), "labels", labels), rows);
    }

    private static void time(String rule, Graph graph, Variable scores, List<Map<String, NDArray>> batches, int steps) {
        Variable loss = scores.crossEntropy(graph.placeholder("labels", DataType.LONG, -1)).mean();
        Optimizer optimizer =
                new Optimizer(loss, rule.equals("adam") ? Optimizer.Rule.adam(1e-3) : Optimizer.Rule.sgd(1e-2, 0.9));
        long[] times = new long[steps];
        for (int step = 0; step < times.length; step++) {
            long start = System.nanoTime();
            optimizer.step(batches.get(step % batches.size()));
            times[step] = System.nanoTime() - start;
        }
        Arrays.sort(times);
        System.out.println(times[times.length / 2] / 1e9);
    }
}
