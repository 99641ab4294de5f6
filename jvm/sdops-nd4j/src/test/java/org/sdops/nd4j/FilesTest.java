package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.sdops.nd4j.ExecutionerTest.onStock;
import static org.sdops.nd4j.ExecutionerTest.valuesOf;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.sdops.Arguments;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Ops;
import org.sdops.PreparedGraph;
import org.sdops.Variable;
import org.sdops.internal.Registry;

/** Graph files travel between real SameDiff and sdops, in one JVM. */
class FilesTest {
    private static final double[] X = {0.5, 1.5, 2, 3, 0.25, 4};
    /** As docs/graph-files.md lists them. */
    private static final Set<String> WITHOUT_FORM = Set.of(
            "reversemod",
            "percentile",
            "PowDerivative",
            "abs_bp",
            "assign_bp",
            "cast_bp",
            "divide_no_nan_bp",
            "exp_bp",
            "expm1_bp",
            "identity_bp",
            "igamma_bp",
            "igammac_bp",
            "log_bp",
            "log1p_bp",
            "minimum_bp",
            "neg_bp",
            "realdiv_bp",
            "reversemod_bp",
            "select_bp",
            "sqrt_bp",
            "square_bp",
            "tf_atan2_bp",
            "truncatediv_bp");

    @TempDir
    private Path folder;

    private static INDArray batch() {
        return Nd4j.createFromArray(X).reshape(2, 3);
    }

    private static void assertAgree(SameDiff theirs, Graph ours) {
        PreparedGraph.Results results =
                ours.prepare(List.of("loss"), List.of("w")).run(Map.of("x", NDArray.create(X, 2, 3)));
        INDArray loss =
                onStock(() -> theirs.output(Map.of("x", batch()), "loss").get("loss"));
        INDArray gradient = onStock(
                () -> theirs.calculateGradients(Map.of("x", batch()), "w").get("w"));
        assertArrayEquals(valuesOf(loss), results.outputs().get("loss").toDoubleVector(), 1e-12);
        assertArrayEquals(valuesOf(gradient), results.gradients().get("w").toDoubleVector(), 1e-12);
    }

    @Test
    void aTrainedSameDiffGraphGoesThroughSdopsAndTrainsOnAsIfItHadNot() throws IOException {
        SameDiff theirs = SameDiff.create();
        SDVariable x = theirs.placeHolder("x", org.nd4j.linalg.api.buffer.DataType.DOUBLE, -1, 3);
        SDVariable w = theirs.var("w", Nd4j.createFromArray(0.5, 1.5, -1));
        SDVariable power = theirs.math().pow(x, w).add(2).pow(1.5);
        theirs.math()
                .log(theirs.nn().sigmoid(power.neg().div(9)))
                .sum(true, 1)
                .mul(theirs.math().sqrt(x))
                .mean("loss")
                .markAsLoss();
        theirs.setTrainingConfig(TrainingConfig.builder()
                .updater(new Adam(0.1))
                .dataSetFeatureMapping("x")
                .markLabelsUnused()
                .build());
        theirs.fit(new DataSet(batch(), null));
        Path file = folder.resolve("theirs.fb");
        theirs.save(file.toFile(), true);

        Graph ours = Graph.load(file);
        assertAgree(theirs, ours);
        ours.get("loss").exp().rename("added");
        ours.save(file);
        SameDiff back = SameDiff.load(file.toFile(), true);
        assertEquals(
                Math.exp(theirs.output(Map.of("x", batch()), "loss").get("loss").getDouble(0)),
                back.output(Map.of("x", batch()), "added").get("added").getDouble(0),
                1e-12);
        assertArrayEquals(
                valuesOf((INDArray) theirs.getUpdaterMap().get("w").getState().get("V")),
                valuesOf((INDArray) back.getUpdaterMap().get("w").getState().get("V")));
        assertEquals(
                theirs.getTrainingConfig().toJson(), back.getTrainingConfig().toJson());
    }

    @Test
    void sameDiffRunsAndDifferentiatesAGraphBuiltHere() throws IOException {
        Graph ours = new Graph();
        Variable x = ours.placeholder("x", DataType.DOUBLE, -1, 3);
        Variable w = ours.variable("w", NDArray.create(new double[] {0.5, 1.5, -1}));
        Variable y = x.pow(w)
                .sub(1)
                .div(w)
                .mul(x.apply("PowDerivative", 3).castTo(DataType.FLOAT).castTo(DataType.DOUBLE));
        ours.setLosses(y.sub(y.mean(true, 0)).square().mean(0).log().sum().rename("loss"));
        ours.save(folder.resolve("ours.fb"));
        assertAgree(SameDiff.fromFlatFile(folder.resolve("ours.fb").toFile()), ours);
    }

    static Stream<String> originalNames() {
        return Ops.names().stream()
                .filter(name -> !Set.of(
                                "Sub",
                                "sub",
                                "RSub",
                                "Mul",
                                "squareddifference",
                                "Div",
                                "RDiv",
                                "RealDiv",
                                "set",
                                "copy",
                                "equal",
                                "Cast")
                        .contains(name));
    }

    @ParameterizedTest
    @MethodSource("originalNames")
    void sameDiffLoadsEveryOpThatHasAForm(String op) throws IOException {
        Graph graph = new Graph();
        Variable[] inputs = IntStream.range(0, Math.max(1, Registry.OPS.get(op).inputs()))
                .mapToObj(i -> graph.placeholder("", DataType.FLOAT))
                .toArray(Variable[]::new);
        Arguments arguments = "cast".equals(op)
                ? Arguments.NONE.withI(6)
                : "percentile".equals(op) ? Arguments.NONE.withT(50) : Arguments.NONE;
        String output = graph.apply(op, arguments, inputs).get(0).name();
        Path file = folder.resolve("op.fb");
        graph.save(file);
        assertEquals(output, Graph.load(file).get(output).name());
        if (WITHOUT_FORM.contains(op)) {
            assertThrows(RuntimeException.class, () -> SameDiff.fromFlatFile(file.toFile()));
        } else {
            assertEquals(
                    op,
                    SameDiff.fromFlatFile(file.toFile())
                            .getVariableOutputOp(output)
                            .opName());
        }
    }
}
