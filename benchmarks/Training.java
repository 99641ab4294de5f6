import java.util.Arrays;
import java.util.Map;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Optimizer;
import org.sdops.RandomArrays;
import org.sdops.Variable;

/** For training.py: prints the median seconds of a step. Its arguments are the rule, the rows and the layers' widths. */
public final class Training {
    private Training() {}

    public static void main(String[] arguments) {
        long[] sizes = Arrays.stream(arguments).skip(1).mapToLong(Long::parseLong).toArray();
        RandomArrays random = new RandomArrays(1);
        Graph graph = new Graph();
        Variable layer = graph.placeholder("x", DataType.FLOAT, -1, sizes[1]);
        for (int i = 2; i < sizes.length; i++) {
            double bound = 1 / Math.sqrt(sizes[i - 1]);
            layer = (i == 2 ? layer : layer.relu())
                    .matmul(graph.variable("", random.uniform(-bound, bound, DataType.FLOAT, sizes[i - 1], sizes[i])))
                    .add(graph.variable("", random.uniform(-bound, bound, DataType.FLOAT, sizes[i])));
        }
        Variable loss = layer.crossEntropy(graph.placeholder("y", DataType.LONG, -1)).mean();
        Optimizer optimizer =
                new Optimizer(loss, arguments[0].equals("adam") ? Optimizer.Rule.adam(1e-3) : Optimizer.Rule.sgd(1e-2, 0.9));
        long rows = 16 * sizes[0];
        NDArray labels = random.permutation(rows).mod(sizes[sizes.length - 1]);
        var batches = random.batches(Map.of("x", random.normal(0, 1, DataType.FLOAT, rows, sizes[1]), "y", labels), sizes[0]);
        long[] times = new long[400];
        for (int step = 0; step < times.length; step++) {
            long start = System.nanoTime();
            optimizer.step(batches.get(step % batches.size()));
            times[step] = System.nanoTime() - start;
        }
        Arrays.sort(times);
        System.out.println(times[times.length / 2] / 1e9);
    }
}
