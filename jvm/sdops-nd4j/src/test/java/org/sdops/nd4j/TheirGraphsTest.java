package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.api.buffer.DataType.DOUBLE;
import static org.sdops.nd4j.ExecutionerTest.onStock;
import static org.sdops.nd4j.ExecutionerTest.valuesOf;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Optimizer;
import org.sdops.PreparedGraph;

/** Graphs that real SameDiff builds and saves give its outputs and gradients in sdops. */
class TheirGraphsTest {
    private final Random random = new Random(1);

    @TempDir
    private Path folder;

    static Stream<String> forms() {
        return new SameDiffForms().forms.keySet().stream();
    }

    static NDArray ours(INDArray array) {
        return NDArray.create(valuesOf(array), array.shape());
    }

    private static INDArray output(SameDiff graph, Map<String, INDArray> feeds, String name) {
        return onStock(() -> graph.output(feeds, name).get(name));
    }

    private static double[] differences(SameDiff graph, Map<String, INDArray> feeds) {
        INDArray w = graph.getArrForVarName("w");
        double step = 1e-7;
        double[] slopes = new double[(int) w.length()];
        for (int i = 0; i < slopes.length; i++) {
            double middle = w.getDouble(i);
            for (int side : new int[] {1, -1}) {
                w.putScalar(i, middle + side * step);
                slopes[i] += side * output(graph, feeds, "loss").getDouble(0) / (2 * step);
            }
            w.putScalar(i, middle);
        }
        return slopes;
    }

    /** ND4J has float32 constants even in its float64 kernels. */
    static void assertClose(double[] expected, NDArray actual, String what) {
        double largest = 1;
        for (double value : expected) {
            largest = Math.max(largest, Math.abs(value));
        }
        assertArrayEquals(expected, actual.toDoubleVector(), 2e-6 * largest, what);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("forms")
    void aFormLoadsAndAgrees(String name) throws IOException {
        SameDiffForms forms = new SameDiffForms();
        SameDiff theirs = forms.sd;
        SDVariable z = onStock(forms.forms.get(name));
        theirs.setLossVariables(theirs.math().sin(z.castTo(DOUBLE)).sum("loss"));
        Path file = folder.resolve("graph.fb");
        onStock(() -> save(theirs, file));
        Map<String, INDArray> feeds = Map.of("x", SameDiffForms.batch());
        PreparedGraph.Results results =
                Graph.load(file).prepare(List.of(z.name()), List.of("w")).run(Map.of("x", ours(SameDiffForms.batch())));

        INDArray expected = output(theirs, feeds, z.name());
        assertArrayEquals(expected.shape(), results.outputs().get(z.name()).shape(), name + ": shape");
        assertClose(valuesOf(expected), results.outputs().get(z.name()), name + ": output");
        // Many of SameDiff's own gradients fail or are wrong, as docs/graph-files.md says.
        assertClose(differences(theirs, feeds), results.gradients().get("w"), name + ": gradient");
    }

    static Stream<String> losses() {
        return forms().filter(name -> name.matches(".* (SUM|MEAN_BY).*|sparse.*|.* by default"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("losses")
    void aLossAtTheEndHasSameDiffsGradient(String name) throws IOException {
        SameDiffForms forms = new SameDiffForms();
        forms.sd.setLossVariables(onStock(forms.forms.get(name)));
        Path file = onStock(() -> save(forms.sd, folder.resolve("graph.fb")));
        INDArray x = SameDiffForms.batch();
        assertClose(
                valuesOf(onStock(
                        () -> forms.sd.calculateGradients(Map.of("x", x), "w").get("w"))),
                Graph.load(file)
                        .prepare(List.of(), List.of("w"))
                        .run(Map.of("x", ours(x)))
                        .gradients()
                        .get("w"),
                name);
    }

    private static Path save(SameDiff graph, Path file) {
        graph.save(file.toFile(), true);
        return file;
    }

    private INDArray drawn(long... shape) {
        double[] values = random.doubles(Nd4j.createUninitialized(shape).length(), -0.5, 0.5)
                .toArray();
        return Nd4j.createFromArray(values).reshape(shape);
    }

    private SDVariable dense(SameDiff sd, String name, SDVariable x, long inputs, long outputs) {
        return sd.nn().linear(x, sd.var("w" + name, drawn(inputs, outputs)), sd.var("b" + name, drawn(outputs)));
    }

    /** Each row of x is a sequence of 3 tokens with 4 features. */
    private SDVariable attention(SameDiff sd, SDVariable x) {
        SDVariable tokens = x.reshape(-1, 4);
        SDVariable queries = dense(sd, "q", tokens, 4, 4).reshape(-1, 3, 4);
        SDVariable keys = dense(sd, "k", tokens, 4, 4).reshape(-1, 3, 4);
        SDVariable values = dense(sd, "v", tokens, 4, 4).reshape(-1, 3, 4);
        SDVariable shares = sd.nn().softmax(queries.mmul(keys.permute(0, 2, 1)).div(2), 2);
        SDVariable attended = shares.mmul(values).reshape(-1, 4).add(tokens);
        return sd.nn()
                .layerNorm(attended, sd.var("gain", drawn(4)), sd.var("shift", drawn(4)), false, 1)
                .reshape(-1, 12);
    }

    private SameDiff model(String kind) {
        SameDiff sd = SameDiff.create();
        SDVariable x = sd.placeHolder("x", DOUBLE, -1, 12);
        SDVariable y = sd.placeHolder("y", DOUBLE, -1, 3);
        SDVariable features = switch (kind) {
            case "MLP" -> sd.math().tanh(dense(sd, "2", sd.nn().relu(dense(sd, "1", x, 12, 9), 0), 9, 12));
            case "attention" -> attention(sd, x);
            default -> x;
        };
        SDVariable out = dense(sd, "", features, 12, 3);
        SDVariable loss = "regression".equals(kind)
                ? sd.loss().meanSquaredError("loss", y, out, null)
                : sd.loss().softmaxCrossEntropy("loss", y, out, null);
        sd.setLossVariables(loss);
        sd.setTrainingConfig(TrainingConfig.builder()
                .updater(new Adam(0.01))
                .dataSetFeatureMapping("x")
                .dataSetLabelMapping("y")
                .build());
        return sd;
    }

    @ParameterizedTest
    @ValueSource(strings = {"regression", "classifier", "MLP", "attention"})
    void aTrainedModelAgreesTrainsOnAndGoesBack(String kind) throws IOException {
        INDArray x = drawn(6, 12);
        INDArray y = Nd4j.vstack(Nd4j.eye(3), Nd4j.eye(3)).castTo(DOUBLE);
        Map<String, INDArray> feeds = Map.of("x", x, "y", y);
        Map<String, NDArray> ourFeeds = Map.of("x", ours(x), "y", ours(y));
        SameDiff theirs = model(kind);
        onStock(() -> theirs.fit(new DataSet(x, y)));
        Path file = onStock(() -> save(theirs, folder.resolve("model.fb")));

        Graph graph = Graph.load(file);
        List<String> weights = List.copyOf(theirs.getUpdaterMap().keySet());
        PreparedGraph prepared = graph.prepare(List.of("loss"), weights);
        PreparedGraph.Results before = prepared.run(ourFeeds);
        assertClose(valuesOf(output(theirs, feeds, "loss")), before.outputs().get("loss"), "loss");
        onStock(() -> theirs.calculateGradients(feeds, weights))
                .forEach((name, gradient) ->
                        assertClose(valuesOf(gradient), before.gradients().get(name), name));

        try (Optimizer optimizer = new Optimizer(graph.get("loss"), Optimizer.Rule.adam(0.02))) {
            for (int step = 0; step < 30; step++) {
                optimizer.step(ourFeeds);
            }
        }
        double trained = prepared.run(ourFeeds).outputs().get("loss").toDoubleVector()[0];
        assertTrue(trained < before.outputs().get("loss").toDoubleVector()[0] / 2);
        graph.save(file);
        SameDiff back = onStock(() -> SameDiff.load(file.toFile(), true));
        assertEquals(trained, output(back, feeds, "loss").getDouble(0), 1e-6);
    }
}
