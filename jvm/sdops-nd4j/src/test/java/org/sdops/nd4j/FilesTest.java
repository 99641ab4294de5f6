package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.nd4j.ExecutionerTest.onStock;
import static org.sdops.nd4j.ExecutionerTest.valuesOf;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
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
    /** As docs/graph-files.md describes them. */
    private static final Set<String> WITHOUT_FORM = Set.of("""
            nonzero percentile gather_elements abs_bp assign_bp cast_bp divide_no_nan_bp exp_bp expm1_bp
            identity_bp igamma_bp igammac_bp log_bp log1p_bp minimum_bp neg_bp realdiv_bp reversemod_bp select_bp
            sqrt_bp square_bp tf_atan2_bp truncatediv_bp acos_bp acosh_bp asin_bp asinh_bp atan_bp atanh_bp ceil_bp
            clipbyvalue_bp cos_bp cosh_bp digamma_bp erf_bp erfc_bp floor_bp gelu_bp gelu_erf_bp gelu_tanh_bp lgamma_bp
            logsigmoid_bp mish_bp polygamma_bp precise_gelu_bp reciprocal_bp reduce_logsumexp_bp rint_bp rms_norm_bp
            round_bp rsqrt_bp sign_bp sin_bp sinh_bp swish_bp tan_bp squared_error_bp absolute_error_bp huber_error_bp
            binary_cross_entropy_bp timesoneminus_bp col2im_bp pnormpool2d_bp maxpool2d_bp avgpool2d_bp hardswish_bp
            maxpool3dnew_bp avgpool3dnew_bp xw_plus_b_bp create_view reduce_norm_max rationaltanh rectifiedtanh
            """.split("\\s+"));
    /** They load as other ops. */
    private static final Set<String> SPELT_OUT = Set.of("""
            reversemod truncatediv PowDerivative axpy prelu mish gelu_erf gelu_tanh reduce_variance standardize
            layer_norm rms_norm broadcast_to pnormpool2d squared_error absolute_error huber_error binary_cross_entropy
            cross_entropy hardswish group_norm assign boolean_and boolean_or boolean_xor boolean_not
            """.split("\\s+"));
    /** What ND4J's classes call the ops that they know by number or by another name. */
    private static final Map<String, String> THEIR_NAMES = Map.of(
            "lrelu",
            "leakyrelu",
            "reciprocal",
            "Reciprocal",
            "hardsigmoid",
            "hard_sigmoid",
            "reduce_stdev",
            "std",
            "zeros_as",
            "zeroslike",
            "clipbyvalue",
            "ClipByValue",
            "expose",
            "enter",
            "Switch",
            "switch");

    /** Their forms depend on their parameters, as OurGraphsTest shows. */
    private static final Pattern OWN_IMAGE_OPS =
            Pattern.compile("(conv|conv_transpose|(max|avg|norm)_pool|max_pool_indices|resize|roi_align"
                    + "|grid_sample|select_boxes|seeded_dropout|local_response_norm|batchnorm_training)(_bp)?|pad_bp");

    /** They need ranks or arguments. OurGraphsTest has those with a form, and the C++ tests save and load them all. */
    private static final Pattern ARRAY_OPS = Pattern.compile(
            "(.*(sort|quantile|unique|histogram|bin_?count|segment|roll|repeat|diag|matrix|solve|_bits|bitwise).*"
                    + "|scatter_(?!add).*|pick|trace|cumprod|einsum|contract_axes|tensor(dot|mmul)|lstsq"
                    + "|least_squares|s?logdet|cholesky|lu|lu_matrices|qr|svd(vals)?"
                    + "|singular_system|eig(h|valsh)?|log2|log10)(_bp)?");

    /** They need inputs of known shapes. SameDiffForms has ND4J's, and another test here has sdops's own. */
    private static final Pattern SEQUENCE_AND_BYTE_OPS =
            Pattern.compile(".*(attention|quantize|_integer|lstm|gru|rnn|rotary|reverse_sequence|gather_nd).*");

    /** ND4J's own ops that need ranks or arguments. Like its others, they are saved with the lists that they got. */
    private static final Pattern ND4J_FORMULAS = Pattern.compile(String.join("|", """
            .*_grad .*rgb.* (adjust|random|dynamic|shared|clipby(avg)?norm).* broadcast_dynamic_shape min_max_datatype
            (ada_delta|ada_max|adabelief|ams_grad|nadam)_updater non_max_suppression_v3 normalize_moments image_resize
            (hinge|log_poisson|cosine_distance|mean_pairwssqerr)_loss bits_hamming_distance flatten cross tri eye
            sufficient_statistics where_np crop_and_resize bitcast batched_gemm create choose hashcode ismax in_top_k
            evaluate_reduction_shape lin_space embedding_lookup dilation2d extract_image_patches
            """.split("\\s+")));

    private static final Set<String> TAKE_INTEGERS = Set.of("split_v", "gather_elements", "scatter_add");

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

    private static Variable shaped(String op, Variable y) {
        return switch (op) {
            case "tanh" -> y.tanh();
            case "lrelu" -> y.leakyRelu(0.25);
            case "softmax" -> y.softmax(0);
            case "reduce_max" -> y.max(true, 1);
            case "argmax" -> y.argMax(0).castTo(DataType.DOUBLE).add(y.sum(0));
            case "reshape" -> y.reshape(3, -1).square().sum(0);
            case "permute" -> y.permute(1, 0).square().sum(0);
            case "strided_slice" -> y.stridedSlice(new long[] {0, 1}, new long[] {2, 3}, new long[] {1, 1});
            default -> y.concat(1, List.of(y.square()));
        };
    }

    private static SDVariable shaped(String op, SDVariable y) {
        SameDiff graph = y.getSameDiff();
        return switch (op) {
            case "tanh" -> graph.math().tanh(y);
            case "lrelu" -> graph.nn().leakyRelu(y, 0.25);
            case "softmax" -> graph.nn().softmax(y, 0);
            case "reduce_max" -> y.max(true, 1);
            case "argmax" ->
                y.argmax(0).castTo(org.nd4j.linalg.api.buffer.DataType.DOUBLE).add(y.sum(0));
            case "reshape" -> graph.math().square(y.reshape(3, -1)).sum(0);
            case "permute" -> graph.math().square(y.permute(1, 0)).sum(0);
            case "strided_slice" -> graph.stridedSlice(y, new long[] {0, 1}, new long[] {2, 3}, 1, 1);
            default -> graph.concat(1, y, graph.math().square(y));
        };
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tanh",
                "lrelu",
                "softmax",
                "reduce_max",
                "argmax",
                "reshape",
                "permute",
                "strided_slice",
                "concat"
            })
    void activationsAndShapesTravelBothWays(String op) throws IOException {
        double[] weights = {0.5, 1.5, -1};
        Path file = folder.resolve("graph.fb");
        SameDiff theirs = SameDiff.create();
        SDVariable y = theirs.placeHolder("x", org.nd4j.linalg.api.buffer.DataType.DOUBLE, -1, 3)
                .mul(theirs.var("w", Nd4j.createFromArray(weights)));
        theirs.math().square(shaped(op, y)).sum("loss").markAsLoss();
        theirs.save(file.toFile(), false);
        assertAgree(theirs, Graph.load(file));

        Graph ours = new Graph();
        Variable z = ours.placeholder("x", DataType.DOUBLE, -1, 3).mul(ours.variable("w", NDArray.create(weights)));
        ours.setLosses(shaped(op, z).square().sum().rename("loss"));
        ours.save(file);
        assertAgree(SameDiff.fromFlatFile(file.toFile()), ours);
    }

    @Test
    void sameDiffGivesTheSameResultsOrRefusesTheFile() throws IOException {
        List<UnaryOperator<Variable>> shared = List.of(
                x -> x.tril(1),
                Variable::log2,
                x -> x.reverseSequence(x.graph().constant("", NDArray.create(new int[] {3, 2})), 1, 0),
                x -> x.gatherNd(x.graph().constant("", NDArray.create(new int[] {1, 2}, 1, 2))),
                x -> x.topK(2).get(0),
                x -> x.graph()
                        .apply("top_k", Arguments.NONE.withI(2).withB(false), x)
                        .get(0));
        for (UnaryOperator<Variable> op : shared) {
            Path file = saved(op);
            NDArray ours = Graph.load(file)
                    .prepare(List.of("z"), List.of())
                    .run(Map.of("x", NDArray.create(X, 2, 3)))
                    .outputs()
                    .get("z");
            SameDiff theirs = SameDiff.fromFlatFile(file.toFile());
            INDArray z = onStock(() -> theirs.output(Map.of("x", batch()), "z").get("z"));
            assertArrayEquals(ours.toDoubleVector(), valuesOf(z), 1e-12);
        }
        List<UnaryOperator<Variable>> own =
                List.of(x -> x.topK(2, 0).get(0), x -> x.topK(2, -1, false).get(0));
        for (UnaryOperator<Variable> op : own) {
            Path file = saved(op);
            String reason = assertThrows(RuntimeException.class, () -> SameDiff.fromFlatFile(file.toFile()))
                    .getMessage();
            assertTrue(reason.contains("top_k (only for sdops)"), reason);
        }
    }

    @Test
    void sameDiffRefusesAttentionLoopsAndIntegerProducts() throws IOException {
        Map<String, UnaryOperator<Variable>> own = Map.of(
                "attention", x -> x.attention(x, x),
                "scan",
                        x -> x.graph()
                                .scan(List.of(), List.of(x), slices -> slices)
                                .get(0),
                "matmul_integer",
                        x -> {
                            Variable bytes = x.castTo(DataType.BYTE);
                            Variable zero = x.graph().constant("", NDArray.scalar(DataType.BYTE, 0));
                            return bytes.matmulInteger(bytes.transpose(), zero, zero);
                        });
        for (Map.Entry<String, UnaryOperator<Variable>> op : own.entrySet()) {
            Path file = saved(op.getValue());
            String reason = assertThrows(RuntimeException.class, () -> SameDiff.fromFlatFile(file.toFile()))
                    .getMessage();
            assertTrue(reason.contains(op.getKey()), reason);
        }
    }

    private Path saved(UnaryOperator<Variable> op) throws IOException {
        Graph graph = new Graph();
        op.apply(graph.placeholder("x", DataType.DOUBLE, -1, 3)).rename("z");
        Path file = folder.resolve("op.fb");
        graph.save(file);
        return file;
    }

    /** A composite is saved as its formula. The op table lists them, so that a new one needs no entry here. */
    private static boolean isComposite(String op) throws IOException {
        try (DirectoryStream<Path> families = Files.newDirectoryStream(Path.of("../../optable"))) {
            for (Path family : families) {
                if (Files.readString(family).contains("SD_OP(" + op + ", Composite,")) {
                    return true;
                }
            }
        }
        return false;
    }

    private static Variable placeholderFor(Graph graph, String op, int input) {
        if (input > 0 && op.matches(".*pad|.*_to_(batch|space)(_nd)?")) {
            return input == 1 && op.endsWith("_nd")
                    ? graph.placeholder("", DataType.INT, 2)
                    : graph.placeholder("", DataType.INT, 2, 2);
        }
        return input == 1 && TAKE_INTEGERS.contains(op)
                ? graph.placeholder("", DataType.INT, 2)
                : graph.placeholder("", DataType.FLOAT);
    }

    private static Arguments argumentsOfWindows(String op) {
        if (op.matches("(im2col|col2im|.*pool2d|max_pool_with_argmax).*")) {
            return Arguments.NONE.withI(1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 0);
        }
        return op.matches(".*[123]d(new)?(_bp)?")
                ? Arguments.NONE.withI(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)
                : Arguments.NONE;
    }

    static Stream<String> originalNames() {
        return Ops.names().stream()
                .filter(OWN_IMAGE_OPS.asMatchPredicate().negate())
                .filter(ND4J_FORMULAS.asMatchPredicate().negate())
                .filter(ARRAY_OPS.asMatchPredicate().negate())
                .filter(SEQUENCE_AND_BYTE_OPS.asMatchPredicate().negate())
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
                                "zeros_like",
                                "mergesum",
                                "equal",
                                "Cast",
                                "Floor",
                                "Reciprocal",
                                "ClipByValue",
                                "mmul")
                        .contains(name));
    }

    @ParameterizedTest
    @MethodSource("originalNames")
    void sameDiffLoadsEveryOpThatHasAForm(String op) throws IOException {
        Graph graph = new Graph();
        int count = "Where".equals(op)
                ? 3
                : "pad".equals(op) ? 2 : Registry.OPS.get(op).inputs();
        Variable[] inputs = IntStream.range(0, count < 0 ? 2 : count)
                .mapToObj(i -> placeholderFor(graph, op, i))
                .toArray(Variable[]::new);
        Arguments arguments = switch (op) {
            case "cumsum", "cumsum_bp", "onehot", "split", "unstack", "gather" -> Arguments.NONE.withI(1, 1);
            case "range" -> Arguments.NONE.withT(1, 2, 3);
            case "fill", "sgd_updater", "nesterovs_updater", "rms_prop_updater", "ada_grad_updater", "adam_updater" ->
                Arguments.NONE.withT(1, 1, 1, 1);
            case "cast" -> Arguments.NONE.withI(6);
            case "percentile", "lrelu" -> Arguments.NONE.withT(50);
            case "concat", "concat_bp", "size_at", "mean_sqerr_loss", "absolute_difference_loss" ->
                Arguments.NONE.withI(0);
            case "huber_loss", "log_loss", "sigm_cross_entropy_loss", "softmax_cross_entropy_loss" ->
                Arguments.NONE.withT(0.5).withI(0);
            case "strided_slice", "strided_slice_bp" -> Arguments.NONE.withI(0, 0, 0, 0, 0, 0, 1, 1);
            case "pad", "mirror_pad", "batch_to_space", "space_to_batch", "non_max_suppression" ->
                Arguments.NONE.withI(1);
            case "depth_to_space", "space_to_depth", "resize_bilinear", "resize_nearest_neighbor" ->
                Arguments.NONE.withI(2, 1);
            case "batchnorm", "batchnorm_bp" -> Arguments.NONE.withT(1).withI(0, 0);
            case "lrn", "lrn_bp" -> Arguments.NONE.withT(1, 1, 1).withI(1);
            default -> argumentsOfWindows(op);
        };
        String output = graph.apply(op, arguments, inputs).get(0).name();
        Path file = folder.resolve("op.fb");
        graph.save(file);
        assertEquals(output, Graph.load(file).get(output).name());
        if (WITHOUT_FORM.contains(op)) {
            String reason = assertThrows(RuntimeException.class, () -> SameDiff.fromFlatFile(file.toFile()))
                    .getMessage();
            String unknown = "nonzero".equals(op) ? "count_true" : op;
            assertTrue(reason.matches("No op known for hash: -?[0-9]+ and name " + unknown), reason);
        } else if (SPELT_OUT.contains(op) || isComposite(op)) {
            assertNotEquals(
                    op,
                    SameDiff.fromFlatFile(file.toFile())
                            .getVariableOutputOp(output)
                            .opName());
        } else {
            assertEquals(
                    THEIR_NAMES.getOrDefault(op, op),
                    SameDiff.fromFlatFile(file.toFile())
                            .getVariableOutputOp(output)
                            .opName());
        }
    }
}
