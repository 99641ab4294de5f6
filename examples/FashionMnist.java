import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Optimizer;
import org.sdops.PreparedGraph;
import org.sdops.RandomArrays;
import org.sdops.Variable;

/**
 * Trains a small convolutional network on Fashion-MNIST: Zalando Research's 70,000 pictures of clothes, in ten classes
 * (Xiao, Rasul and Vollgraf, 2017). Debian's package dataset-fashion-mnist installs them.
 *
 * <p>Usage: java -cp 'jvm/dist/*' examples/FashionMnist.java [FOLDER]
 */
public final class FashionMnist {
    private static final int EPOCHS = 2;
    private static final int BATCH = 64;
    private static final int STEPS_PER_REPORT = 134;
    private static final double RATE = 3e-3;
    private static final long[] ONE = {1};

    private final Graph graph = new Graph();
    private final RandomArrays random = new RandomArrays(1);

    private FashionMnist() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments.length > 0 ? arguments[0] : "/usr/share/datasets/fashion-mnist");
        if (!Files.isDirectory(folder)) {
            System.err.println("There is no folder " + folder + ". Install dataset-fashion-mnist, or name its folder.");
            System.exit(1);
        }
        new FashionMnist().train(dataSet(folder, "train"), dataSet(folder, "t10k"));
    }

    private void train(Map<String, NDArray> training, Map<String, NDArray> heldOut) {
        Variable scores = network(graph.placeholder("images", DataType.UBYTE, -1, 28, 28));
        Variable labels = graph.placeholder("labels", DataType.UBYTE, -1).cast(DataType.LONG);
        scores.argMax(1).eq(labels).sum().rename("right");
        // Dropout and the batch norms are in training mode in the optimiser's steps, and in no other run.
        Optimizer optimizer = new Optimizer(scores.crossEntropy(labels).mean(), Optimizer.Rule.adam(RATE));
        PreparedGraph counter = graph.prepare(List.of("right"), List.of());

        long start = System.nanoTime();
        for (int epoch = 1; epoch <= EPOCHS; epoch++) {
            List<Map<String, NDArray>> batches = random.batches(training, BATCH);
            double losses = 0;
            for (Map<String, NDArray> batch : batches) {
                optimizer.setRate(RATE * (1 - (double) optimizer.steps() / EPOCHS / batches.size()));
                losses += optimizer.step(batch);
                if (optimizer.steps() % STEPS_PER_REPORT == 0) {
                    double seconds = (System.nanoTime() - start) / 1e9;
                    System.out.printf(
                            "Step %4d: loss %.3f, %.1f s%n", optimizer.steps(), losses / STEPS_PER_REPORT, seconds);
                    losses = 0;
                }
            }
            double right = random.batches(heldOut, 500).stream()
                    .mapToDouble(batch -> counter.run(batch).outputs().get("right").getDouble())
                    .sum();
            System.out.printf(
                    "Epoch %d: held-out accuracy %.1f%%%n",
                    epoch, 100 * right / heldOut.get("labels").size(0));
        }
    }

    private Variable network(Variable images) {
        Variable x = images.cast(DataType.FLOAT).div(255).reshape(-1, 1, 28, 28);
        x = block(x, 1, 32).maxPool(new long[] {2, 2});
        x = block(x, 32, 64).maxPool(new long[] {2, 2});
        x = block(x, 64, 64).reshape(-1, 64 * 7 * 7).dropout(0.25, 1);
        return x.matmul(weights(0.01, 64 * 7 * 7, 10)).add(graph.variable("", NDArray.zeros(DataType.FLOAT, 10)));
    }

    private Variable block(Variable x, int inputs, int outputs) {
        NDArray zeros = NDArray.zeros(DataType.FLOAT, outputs);
        NDArray ones = NDArray.ones(DataType.FLOAT, outputs);
        return x.conv(weights(Math.sqrt(2.0 / (9 * inputs)), outputs, inputs, 3, 3), ONE, ONE)
                .batchNorm(
                        graph.constant("", zeros),
                        graph.constant("", ones),
                        graph.variable("", ones),
                        graph.variable("", zeros))
                .relu();
    }

    private Variable weights(double deviation, long... shape) {
        return graph.variable("", random.normal(0, deviation, DataType.FLOAT, shape));
    }

    private static Map<String, NDArray> dataSet(Path folder, String part) throws IOException {
        return Map.of(
                "images", readIdx(folder.resolve(part + "-images-idx3-ubyte.gz")),
                "labels", readIdx(folder.resolve(part + "-labels-idx1-ubyte.gz")));
    }

    /** An IDX file of bytes has its rank in its first word, then its extents, and then its elements. */
    private static NDArray readIdx(Path file) throws IOException {
        try (DataInputStream in = new DataInputStream(new GZIPInputStream(Files.newInputStream(file)))) {
            long[] shape = new long[in.readInt() & 0xff];
            for (int axis = 0; axis < shape.length; axis++) {
                shape[axis] = in.readInt();
            }
            return NDArray.create(in.readAllBytes(), shape).cast(DataType.UBYTE);
        }
    }
}
