package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.sdops.nd4j.ExecutionerTest.onStock;
import static org.sdops.nd4j.ExecutionerTest.valuesOf;
import static org.sdops.nd4j.TheirGraphsTest.assertClose;
import static org.sdops.nd4j.TheirGraphsTest.ours;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.Arguments;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.PreparedGraph;
import org.sdops.RandomArrays;
import org.sdops.Variable;

/** Graphs that sdops builds and saves give the same outputs and gradients in real SameDiff. */
class OurGraphsTest {
    /** As docs/graph-files.md lists them. */
    private static final Pattern WITHOUT_THEIR_GRADIENT =
            Pattern.compile("digamma|lgamma|precise_gelu|rint|timesoneminus"
                    + "|tf_atan2|normPool|floormod|minimum|mod|reversemod|cumsum|cumprod"
                    + "|log10|matrix .*|splitInto|gather|im2col"
                    + "|conv|conv of .*|batchNorm|col2im|select.*|a join of two types|reduce_logsumexp kept");

    private static final long[] ONES = {1, 1};
    private static final long[] TWOS = {2, 2};

    private final Map<String, Supplier<Variable>> forms = new LinkedHashMap<>();
    private final Graph graph = new Graph();
    private final Variable w = graph.variable("w", NDArray.create(new double[] {0.9, 0.6, 0.75}));
    /** [4, 3], from 0 to 1. */
    private final Variable p = graph.placeholder("x", DataType.DOUBLE, -1, 3).mul(w);
    /** Likewise, of either sign. */
    private final Variable y = p.mul(8).sub(3);

    /** Its rank is not known. */
    private final Variable one = graph.placeholder("one", DataType.DOUBLE);

    @TempDir
    private Path folder;

    OurGraphsTest() {
        for (String op : """
                abs acos asin asinh atan atanh ceil cos cosh cube digamma erf erfc exp expm1 floor gelu gelu_erf
                gelu_tanh hardsigmoid hardtanh identity isfinite isinf isnan lgamma log log1p logsigmoid boolean_not
                mish neg precise_gelu reciprocal relu relu6 lrelu elu thresholdedrelu rint round rsqrt selu shape_of
                sigmoid sign sin sinh size softplus softsign sqrt square stop_gradient swish tan tanh timesoneminus
                transpose softmax log_softmax standardize hardswish
                """.split("\\s+")) {
            forms.put(op, () -> p.apply(op));
        }
        for (String op : """
                absolute_error add tf_atan2 axpy biasadd binary_cross_entropy divide divide_no_nan equals assign
                floordiv floormod greater greater_equal huber_error boolean_and boolean_or boolean_xor less
                less_equal maximum minimum mod multiply not_equals Pow PowDerivative reversedivide realdiv reversemod
                reversesubtract squaredsubtract squared_error subtract truncatediv
                """.split("\\s+")) {
            forms.put(op, () -> p.apply(op, w));
        }
        for (String op : """
                reduce_sum reduce_mean reduce_max reduce_min reduce_prod reduce_norm1 reduce_norm2 reduce_sqnorm
                reduce_variance reduce_stdev reduce_logsumexp all any argmax argmin
                """.split("\\s+")) {
            forms.put(op, () -> y.apply(op));
            forms.put(op + " kept", () -> y.apply(op, Arguments.NONE.withI(-1).withB(true)));
        }
        implied();
        others();
        images();
    }

    private Variable indices(long... values) {
        return graph.constant("", NDArray.create(values));
    }

    private void implied() {
        forms.put("a mask times floats", () -> y.gt(0.5).mul(y));
        forms.put("float32 times float64", () -> y.castTo(DataType.FLOAT).mul(w));
        forms.put("floats above integers", () -> y.gt(indices(1, 0, -1)));
        forms.put("the root of integers", () -> indices(1, 4, 5).sqrt().mul(y));
        forms.put("a product of two types", () -> y.castTo(DataType.FLOAT).matmul(p.transpose()));
        forms.put("a join of two types", () -> y.concat(0, List.of(y.gt(0))));
        forms.put("a count", () -> y.gt(0).sum(0).mul(w));
        forms.put("select", () -> y.where(y.gt(0), p));
        forms.put("select by a row", () -> y.where(w.gt(0.7), 2));
        forms.put("select of a row", () -> w.where(y.floor(), p));
        forms.put("prelu", () -> y.prelu(w));
        forms.put("prelu by a column", () -> y.prelu(p.sum(true, 1)));
        forms.put("a matrix times a vector", () -> y.matmul(w));
        forms.put("a batch times a matrix", () -> y.reshape(2, 2, 3).matmul(p.transpose()));
        forms.put("a batch times one matrix", () -> y.reshape(2, 2, 3).matmul(p.reshape(1, 3, 4)));
    }

    private void others() {
        for (DataType type : List.of(DataType.FLOAT, DataType.HALF)) {
            forms.put(
                    "relu of " + type,
                    () -> y.round().castTo(type).relu().leakyRelu(0.25).relu6());
        }
        forms.put("a kept last axis", () -> y.reshape(2, 2, 3).sum(true, -1));
        forms.put(
                "a kept last axis of any rank",
                () -> y.reshape(2, 2, 3).mul(one).max(true, -2, -1));
        forms.put("rmsNorm of a batch", () -> y.reshape(2, 2, 3).rmsNorm(w, 0.01));
        forms.put("a batch times a vector", () -> y.reshape(2, 2, 3).matmul(w));
        forms.put("a vector times a batch", () -> w.matmul(y.reshape(2, 3, 2)));
        forms.put(
                "crossEntropy far out",
                () -> y.mul(999)
                        .add(graph.constant("", NDArray.create(new double[] {0, Double.NEGATIVE_INFINITY, 0})))
                        .crossEntropy(indices(0, 2, 0, 2)));
        forms.put("binaryCrossEntropy far out", () -> y.mul(999).binaryCrossEntropy(p));
        forms.put("binaryCrossEntropy at 0", () -> y.sub(y.stopGradient()).binaryCrossEntropy(p));
        forms.put("leakyRelu", () -> y.leakyRelu(0.3));
        forms.put("elu with a scale", () -> y.elu(0.3));
        forms.put("clip", () -> y.clip(-1, 2));
        forms.put("corrected variance", () -> y.variance(false, true, 0));
        forms.put("corrected deviation", () -> y.stdev(true, true, 1));
        forms.put("cumsum", () -> y.cumsum(-1, true, true));
        forms.put("cumprod", () -> y.cumprod(-1, true, true));
        Supplier<Variable> definite =
                () -> y.transpose().matmul(y).add(graph.constant("", NDArray.eye(DataType.DOUBLE, 3)));
        forms.put("matrix solve", () -> definite.get().solve(p.transpose()));
        forms.put("matrix triangle", () -> definite.get().triangularSolve(p.transpose(), false));
        forms.put("matrix inverse", () -> definite.get().inverse());
        forms.put("matrix determinant", () -> definite.get().det());
        forms.put("matrix factor", () -> definite.get().cholesky());
        forms.put("log10", () -> w.log10());
        forms.put("layerNorm", () -> y.layerNorm(w, w.neg(), 0.01));
        forms.put("rmsNorm", () -> y.rmsNorm(w, 0.01));
        forms.put("huberError", () -> y.huberError(p, 1.5));
        forms.put("crossEntropy of shares", () -> y.crossEntropy(p));
        forms.put("crossEntropy of classes", () -> y.crossEntropy(indices(0, 2, 1, 2)));
        forms.put("matmul", () -> y.matmul(p.transpose()));
        forms.put("reshape", () -> y.reshape(2, -1));
        forms.put("permute", () -> y.reshape(2, 2, 3).permute(2, 0, 1));
        forms.put("expandDims", () -> y.expandDims(-1));
        forms.put("squeeze", () -> y.reshape(4, 1, 3).squeeze(1));
        forms.put("broadcastTo", () -> w.broadcastTo(2, 3));
        forms.put("block", () -> y.block(new long[] {1, 0}, new long[] {2, -1}));
        forms.put("stridedSlice", () -> y.stridedSlice(new long[] {0, 1}, new long[] {4, 3}, new long[] {2, 1}));
        forms.put("reverse", () -> y.reverse(0));
        forms.put("tile", () -> y.tile(2, 1));
        forms.put("concat", () -> y.concat(-1, List.of(p)));
        forms.put("stack", () -> y.stack(1, List.of(p)));
        forms.put("unstack", () -> y.unstack(1).get(1));
        forms.put("split", () -> y.split(2, 0).get(1));
        forms.put("splitInto", () -> y.splitInto(indices(1, 2), 1).get(1));
        forms.put("gather", () -> y.gather(indices(2, 0, 2), 1));
        forms.put("scatterAdd", () -> y.scatterAdd(indices(3, 0, 1, 2), p));
        forms.put("oneHot", () -> indices(0, 2, 1, 2).oneHot(3).mul(y));
        forms.put("triu", () -> y.triu(1));
        forms.put("im2col", () -> y.reshape(1, 1, 4, 3).im2col(TWOS, ONES, ONES));
        forms.put("col2im", () -> y.reshape(1, 1, 2, 1, 2, 3).col2im(new long[] {3, 3}, ONES, new long[2]));
        forms.put("maxPool", () -> y.reshape(1, 1, 4, 3).maxPool(TWOS, ONES, ONES));
        forms.put("avgPool", () -> y.reshape(1, 1, 4, 3).avgPool(TWOS, ONES, ONES));
        forms.put("normPool", () -> y.reshape(1, 1, 4, 3).normPool(2, TWOS, ONES, ONES));
    }

    private void images() {
        Variable images = y.reshape(1, 2, 2, 3);
        Variable filters = graph.constant("", new RandomArrays(1).normal(0, 1, DataType.DOUBLE, 2, 2, 2, 3));
        Variable two = graph.constant("", NDArray.create(new double[] {0.5, 2}));
        long[] steps = {1, 2};
        forms.put("conv", () -> images.convWithBias(filters, two, steps, ONES));
        forms.put("conv of channels last", () -> y.reshape(1, 2, 3, 2).conv(filters, ONES, TWOS, steps, 1, true));
        forms.put("conv by channels", () -> images.depthwiseConv(filters.reshape(4, 1, 2, 3), steps, ONES));
        forms.put("convTranspose", () -> images.convTransposeWithBias(filters, two, steps, ONES));
        forms.put("batchNorm", () -> images.batchNorm(two.neg(), two, two.exp(), two.sin()));
        forms.put("instanceNorm", () -> images.instanceNorm(two, two.sin()));
        forms.put("spaceToDepth", () -> y.reshape(1, 3, 2, 2).spaceToDepth(2));
    }

    static Stream<String> names() {
        return new OurGraphsTest().forms.keySet().stream();
    }

    private static PreparedGraph.Results run(Graph graph) {
        return graph.prepare(List.of("z"), List.of("w"))
                .run(Map.of("x", ours(SameDiffForms.batch()), "one", NDArray.scalar(DataType.DOUBLE, 1)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("names")
    void sameDiffAgreesAndSdopsGetsTheSameGraphBack(String name) throws IOException {
        Variable z = forms.get(name).get().rename("z");
        graph.setLosses(z.castTo(DataType.DOUBLE).sin().sum().add(w.sum()).rename("loss"));
        Path file = folder.resolve("graph.fb");
        graph.save(file);
        PreparedGraph.Results results = run(graph);
        Graph back = Graph.load(file);
        assertArrayEquals(
                results.outputs().get("z").toDoubleVector(),
                run(back).outputs().get("z").toDoubleVector());
        assertEquals(graph.variables().size(), back.variables().size());

        SameDiff theirs = onStock(() -> SameDiff.load(file.toFile(), false));
        Map<String, INDArray> feeds = Map.of("x", SameDiffForms.batch(), "one", Nd4j.scalar(1.0));
        INDArray output = onStock(() -> theirs.output(feeds, "z").get("z"));
        assertArrayEquals(output.shape(), results.outputs().get("z").shape(), name + ": shape");
        assertClose(valuesOf(output), results.outputs().get("z"), name + ": output");
        if (!WITHOUT_THEIR_GRADIENT.matcher(name).matches()) {
            INDArray gradient =
                    onStock(() -> theirs.calculateGradients(feeds, "w").get("w"));
            assertClose(valuesOf(gradient), results.gradients().get("w"), name + ": gradient");
        }
    }
}
