import java.nio.file.Path;
import java.util.stream.IntStream;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;

/** Saves a model with the inputs and the first output of a sentence encoder, for the manual's program to tune. */
public final class TinyEncoder {
    private TinyEncoder() {}

    public static void main(String[] arguments) {
        Graph graph = new Graph();
        double[] elements = IntStream.range(0, 30_000 * 8).mapToDouble(i -> Math.sin(1e3 * i * i) / 1e3).toArray();
        NDArray table = NDArray.create(elements, 30_000, 8).castTo(DataType.FLOAT);
        graph.variable("table", table).gather(graph.placeholder("input_ids", DataType.LONG, -1, -1), 0);
        graph.placeholder("attention_mask", DataType.LONG, -1, -1);
        graph.placeholder("token_type_ids", DataType.LONG, -1, -1);
        graph.save(Path.of(arguments[0]));
    }
}
