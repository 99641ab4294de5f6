package org.sdops.nd4j.backend;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.deeplearning4j.earlystopping.EarlyStoppingConfiguration;
import org.deeplearning4j.earlystopping.EarlyStoppingResult;
import org.deeplearning4j.earlystopping.saver.InMemoryModelSaver;
import org.deeplearning4j.earlystopping.scorecalc.DataSetLossCalculator;
import org.deeplearning4j.earlystopping.termination.MaxEpochsTerminationCondition;
import org.deeplearning4j.earlystopping.trainer.EarlyStoppingTrainer;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.modelimport.keras.KerasModel;
import org.deeplearning4j.nn.modelimport.keras.exceptions.InvalidKerasConfigurationException;
import org.deeplearning4j.nn.modelimport.keras.exceptions.UnsupportedKerasConfigurationException;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.parallelism.ParallelInference;
import org.deeplearning4j.parallelism.inference.InferenceMode;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.evaluation.IEvaluation;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.evaluation.classification.EvaluationBinary;
import org.nd4j.evaluation.classification.EvaluationCalibration;
import org.nd4j.evaluation.classification.ROCBinary;
import org.nd4j.evaluation.classification.ROCMultiClass;
import org.nd4j.evaluation.regression.RegressionEvaluation;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.random.impl.DropOutInverted;
import org.nd4j.linalg.api.ops.random.impl.TruncatedNormalDistribution;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.ViewIterator;
import org.nd4j.linalg.dataset.api.preprocessor.DataNormalization;
import org.nd4j.linalg.dataset.api.preprocessor.ImagePreProcessingScaler;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerMinMaxScaler;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.dimensionalityreduction.PCA;
import org.nd4j.linalg.eigen.Eigen;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.inverse.InvertMatrix;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.ops.transforms.Transforms;

/** What programs call on Nd4j, INDArray and their helpers, beyond single ops. */
final class ArrayCases implements Supplier<Stream<Case>> {
    private static final double TOLERANCE = 1e-4;

    private final List<Case> cases = new ArrayList<>();

    @Override
    public Stream<Case> get() {
        addShapes();
        addFactoryFunctions();
        addRandomNumbers();
        addBlas();
        addLapack();
        addDataTools();
        addModels();
        return cases.stream();
    }

    private void add(String name, Function<Operands, List<INDArray>> work) {
        cases.add(Case.of(name, TOLERANCE, work));
    }

    /** In C order and in 'f' order, each beside stock in the same order. */
    private void inBothOrders(String name, String word, Function<INDArray, INDArray> work) {
        for (char order : new char[] {'c', 'f'}) {
            add(name + " " + order, given -> List.of(work.apply(given.of(word).dup(order))));
        }
    }

    private static INDArray wordsOf(INDArray array) {
        return Nd4j.createFromArray(array.shapeInfoJava());
    }

    private void addShapes() {
        add(
                "shapeInfos",
                given -> Stream.of(
                                Nd4j.scalar(1f),
                                Nd4j.empty(DataType.INT32),
                                Nd4j.create(DataType.FLOAT, 2, 0, 3),
                                Nd4j.create(DataType.DOUBLE, new long[] {2, 3}, 'f'),
                                Nd4j.create(5),
                                given.of("[3,4]").getColumn(1),
                                given.of("[2,3,4]").permute(2, 0, 1))
                        .map(ArrayCases::wordsOf)
                        .toList());
        for (int[] axes : new int[][] {{0}, {1}, {2}, {3}, {0, 1}, {0, 2}, {2, 3}, {1, 3}, {0, 1, 2}, {1, 2, 3}}) {
            inBothOrders(
                    "slice " + Arrays.toString(axes),
                    "[2,1,4,3]",
                    x -> x.tensorAlongDimension(x.tensorsAlongDimension(axes) - 1, axes));
            inBothOrders(
                    "slice's shapeInfo " + Arrays.toString(axes),
                    "[2,1,4,3]",
                    x -> wordsOf(x.tensorAlongDimension(0, axes)));
        }
        add("orders of results", given -> {
            INDArray c = given.of("[3,3]");
            INDArray f = c.dup('f');
            return Stream.of(
                            f.add(f),
                            f.mul(2),
                            c.mmul(c),
                            f.mmul(f),
                            Transforms.sigmoid(f),
                            Transforms.softmax(f),
                            Nd4j.concat(0, f, f),
                            Nd4j.math().tanh(f),
                            Nd4j.tile(f, 2, 1),
                            f.castTo(DataType.DOUBLE),
                            Nd4j.stack(0, f, f),
                            Nd4j.matmul(c, f),
                            Nd4j.zerosLike(f),
                            Nd4j.math().add(c, f),
                            Nd4j.reverse(c),
                            Nd4j.diag(c.getRow(0)),
                            f.gt(0),
                            f.sum(true, 0))
                    .map(array -> Nd4j.scalar((int) array.ordering()))
                    .toList();
        });
        inBothOrders("variance of one", "[1,3,2]", x -> x.std(0));
        inBothOrders("broadcast", "[3,1]", x -> x.broadcast(3, 4));
        inBothOrders("row vector", "[3,4]", x -> x.subRowVector(x.mean(0)).diviColumnVector(x.norm2(1)));
        inBothOrders("indices", "[4,5]", x -> x.get(NDArrayIndex.indices(3, 0), NDArrayIndex.interval(1, 2, 5)));
        inBothOrders("put where", "[3,4]", x -> x.putWhereWithMask(x.lt(0), 7f));
        inBothOrders("replace where", "[3,4]", x -> x.replaceWhere(x.mul(3), Conditions.absGreaterThan(1)));
        inBothOrders("match", "[3,4]", x -> x.match(x.mul(x), Conditions.lessThan(9)));
        inBothOrders("median", "[3,5]", x -> x.median(1));
        inBothOrders("cumsum", "[3,5]", x -> x.cumsum(1));
        inBothOrders("tensor product", "[2,3,4]", x -> Nd4j.tensorMmul(x, x, new int[][] {{0, 2}, {0, 2}}));
        inBothOrders("all distances", "[5,3]", x -> Transforms.allEuclideanDistances(x, x.mul(2), 1));
        inBothOrders(
                "equality",
                "[3,4]",
                x -> Nd4j.createFromArray(x.equals(x.dup('c')), x.equals(x.add(1e-7)), x.equals(x.add(1e-3))));
        inBothOrders(
                "text", "[2,3]", x -> Nd4j.createFromArray(x.toString().chars().toArray()));
        add("equality of NaNs", given -> {
            INDArray x = Nd4j.createFromArray(Float.NaN, 1);
            return List.of(Nd4j.createFromArray(x.equals(x.dup()), x.equals(Nd4j.ones(2))));
        });
        add("integer product", given -> List.of(Nd4j.matmul(given.of("{1,2,3,4}:2"), given.of("{5,6,7,8}:2"))));
        add("statistics", given -> {
            INDArrayStatistics found = Nd4j.getExecutioner().inspectArray(given.of("{-1,0,2,5,0,3}."));
            return List.of(Nd4j.createFromArray(
                    found.getMinValue(),
                    found.getMaxValue(),
                    found.getMeanValue(),
                    found.getStdDevValue(),
                    found.getCountZero(),
                    found.getCountPositive(),
                    found.getCountNegative(),
                    found.getCountNaN()));
        });
    }

    @SuppressWarnings("deprecation") // DL4J's embedding layers still call scatterUpdate.
    private void addFactoryFunctions() {
        inBothOrders("sort", "[3,4]", x -> Nd4j.sort(x, true));
        inBothOrders("sort rows", "[3,4]", x -> Nd4j.sort(x, 1, false));
        inBothOrders("sort with indices", "[3,4]", x -> Nd4j.sortWithIndices(x, 0, true)[0]);
        inBothOrders("pull rows", "[4,3]", x -> Nd4j.pullRows(x, 1, 3, 0, 3));
        inBothOrders("pull columns", "[4,3]", x -> Nd4j.pullRows(x, 0, 2, 1));
        add("tear", given -> List.of(Nd4j.tear(given.of("[2,3,4]"), 1, 2)));
        add("average", given -> {
            INDArray[] arrays = {given.of("[3,4]"), given.of("[3,4]"), given.of("[3,4]")};
            return List.of(Nd4j.averageAndPropagate(arrays), arrays[1]);
        });
        add(
                "accumulate",
                given -> List.of(
                        Nd4j.accumulate(given.of("[3,4]"), new INDArray[] {given.of("[3,4]"), given.of("[3,4]")})));
        add("shuffle", given -> {
            List<INDArray> arrays = List.of(given.of("[9,2]"), given.of("[9,2,3]"));
            Nd4j.shuffle(arrays, new Random(3), List.of(new int[] {1}, new int[] {1, 2}));
            INDArray vector = given.of("[8]");
            Nd4j.shuffle(vector, new Random(4), 0);
            return List.of(arrays.get(0), arrays.get(1), vector);
        });
        for (ScatterUpdate.UpdateOp op : ScatterUpdate.UpdateOp.values()) {
            add("scatter " + op, given -> {
                INDArray x = given.of("+[4,3]");
                Nd4j.getExecutioner().scatterUpdate(op, x, given.of("{3,1}"), given.of("+[2,3]"), new int[] {1});
                return List.of(x);
            });
        }
        add("npy", given -> List.of(Nd4j.createNpyFromByteArray(Nd4j.toNpyByteArray(given.of("[3,4]")))));
    }

    private void addRandomNumbers() {
        inBothOrders("uniform", "[37,5]", Nd4j::rand);
        inBothOrders("normal", "[37,5]", Nd4j::randn);
        inBothOrders("dropout", "[37,5]", x -> Nd4j.getExecutioner().exec(new DropOutInverted(x, x, 0.6)));
        inBothOrders(
                "dropout into C order",
                "[37,5]",
                x -> Nd4j.getExecutioner().exec(new DropOutInverted(x, Nd4j.create(x.shape()), 0.6)));
        inBothOrders(
                "truncated normal",
                "[37,5]",
                x -> Nd4j.getExecutioner().exec(new TruncatedNormalDistribution(x, 1, 2)));
        add(
                "many numbers",
                given -> List.of(Nd4j.rand(DataType.DOUBLE, 300, 301), Nd4j.randn(DataType.FLOAT, 301, 301)));
        add(
                "single numbers",
                given -> List.of(
                        Nd4j.createFromArray(
                                Nd4j.getRandom().nextInt(),
                                Nd4j.getRandom().nextInt(10),
                                Nd4j.getRandom().nextLong(),
                                Nd4j.getRandom().nextLong()),
                        Nd4j.createFromArray(
                                Nd4j.getRandom().nextFloat(),
                                Nd4j.getRandom().nextDouble(),
                                Nd4j.getRandom().nextGaussian())));
    }

    /** Stock takes a matrix's memory for 'f' order. */
    private void blas(String name, String words, Consumer<INDArray[]> call) {
        add("blas " + name, given -> {
            INDArray[] arrays = NamedCases.inputsOf(given, words).toArray(new INDArray[0]);
            call.accept(arrays);
            return List.of(arrays);
        });
    }

    private void addBlas() {
        Level1 one = Nd4j.getBlasWrapper().level1();
        Level2 two = Nd4j.getBlasWrapper().level2();
        Level3 three = Nd4j.getBlasWrapper().level3();
        blas(
                "numbers",
                "[6] [6] [4]",
                a -> a[2].assign(Nd4j.createFromArray(
                        one.dot(5, 1, a[0], a[1]), one.nrm2(a[0]), one.asum(a[0]), one.iamax(a[0]))));
        blas("axpy", "[2,3] [6]", a -> one.axpy(5, 1.5, a[0], a[1]));
        blas("scal", "f[2,3]", a -> one.scal(4, 1.5, a[0]));
        blas("swap", "[6] [6]", a -> one.swap(a[0], a[1]));
        blas("copy", "[6] [2,3]", a -> one.copy(a[0], a[1]));
        blas("rot", "[6] [6]", a -> one.rot(6, a[0], a[1], 0.6, 0.8));
        blas("gemv", "[3,4] [4,1] [3,1]", a -> two.gemv('f', 'N', 2, a[0], a[1], 0.5, a[2]));
        blas("ger", "[3] [4] f[3,4]", a -> two.ger('f', 2, a[0], a[1], a[2]));
        blas("gemm", "[4,3] [4,5] f[3,5]", a -> three.gemm(a[0], a[1], a[2], true, false, 2, 0.5));
        for (char uplo : new char[] {'U', 'L'}) {
            blas("symv " + uplo, "f[3,3] [3] [3]", a -> two.symv('f', uplo, 2, a[0], a[1], 0.5, a[2]));
            blas("spmv " + uplo, "[6] [3] [3]", a -> two.spmv('f', uplo, 2, a[0], a[1], 0.5, a[2]));
            blas("syr " + uplo, "[3] f[3,3]", a -> two.syr('f', uplo, 3, 2, a[0], a[1]));
            blas("syr2 " + uplo, "[3] [3] f[3,3]", a -> two.syr2('f', uplo, 2, a[0], a[1], a[2]));
            blas("spr " + uplo, "[3] [6]", a -> two.spr('f', uplo, 2, a[0], a[1]));
            blas("spr2 " + uplo, "[3] [3] [6]", a -> two.spr2('f', uplo, 2, a[0], a[1], a[2]));
            blas("symm " + uplo, "f[3,3] f[2,3] f[2,3]", a -> three.symm('f', 'R', uplo, 2, a[0], a[1], 0.5, a[2]));
            blas("syrk " + uplo, "f[3,1] f[3,3]", a -> three.syrk('f', uplo, 'N', 2, a[0], 0.5, a[1]));
            blas("syr2k " + uplo, "f[3,2] f[3,2] f[3,3]", a -> three.syr2k('f', uplo, 'N', 2, a[0], a[1], 0.5, a[2]));
        }
    }

    private void addLapack() {
        Lapack lapack = Nd4j.getBlasWrapper().lapack();
        inBothOrders("potrf lower", "s[4,4]", a -> changed(a, () -> lapack.potrf(a, true)));
        inBothOrders("potrf upper", "s[4,4]", a -> changed(a, () -> lapack.potrf(a, false)));
        inBothOrders("getrf", "[5,4]", a -> changed(a, () -> lapack.getrf(a)));
        inBothOrders(
                "getrf's pivots",
                "[4,5]",
                a -> Nd4j.createFromArray(lapack.getrf(a).data().asInt()));
        inBothOrders("geqrf", "[5,3]", a -> {
            INDArray r = Nd4j.create(3, 3);
            lapack.geqrf(a, r);
            return Nd4j.vstack(a, r);
        });
        // The signs of eigenvectors and of singular vectors are free.
        inBothOrders(
                "syev",
                "s[4,4]",
                a -> Nd4j.vstack(Eigen.symmetricGeneralizedEigenvalues(a).reshape(1, 4), Transforms.abs(a)));
        inBothOrders("gesvd", "[4,3]", a -> {
            INDArray values = Nd4j.create(1, 3);
            INDArray vt = Nd4j.create(new long[] {3, 3}, a.ordering());
            lapack.gesvd(a, values, null, vt);
            return Nd4j.vstack(values, Transforms.abs(vt));
        });
        inBothOrders("inverse", "s[4,4]", a -> InvertMatrix.invert(a, false));
        add("pca", given -> List.of(Transforms.abs(PCA.pca_factor(given.of("f[9,4]"), 2, true))));
    }

    private static INDArray changed(INDArray array, Runnable change) {
        change.run();
        return array;
    }

    private void addDataTools() {
        List<Supplier<DataNormalization>> normalisers =
                List.of(NormalizerStandardize::new, NormalizerMinMaxScaler::new);
        for (Supplier<DataNormalization> maker : normalisers) {
            for (String shape : List.of("[6,4]", "[6,4,5]", "[6,3,4,4]")) {
                add(maker.get().getClass().getSimpleName() + " " + shape, given -> {
                    DataSet data = new DataSet(given.of(shape), given.of(shape));
                    DataNormalization normaliser = maker.get();
                    normaliser.fit(data);
                    normaliser.transform(data);
                    INDArray scaled = data.getFeatures().dup();
                    normaliser.revert(data);
                    return List.of(scaled, data.getFeatures());
                });
            }
        }
        inBothOrders("pixels", "[2,3,4,4]", x -> changed(x, () -> new ImagePreProcessingScaler(-1, 1).transform(x)));
        add("data set", given -> {
            DataSet data = new DataSet(given.of("[6,4]"), Networks.labels());
            data.shuffle(5);
            DataSet merged = DataSet.merge(List.of(data.splitTestAndTrain(4).getTest(), data.get(new int[] {0, 2})));
            return List.of(merged.getFeatures(), merged.getLabels());
        });
        List<Supplier<IEvaluation<?>>> evaluations = List.of(
                Evaluation::new,
                EvaluationBinary::new,
                EvaluationCalibration::new,
                RegressionEvaluation::new,
                ROCMultiClass::new,
                () -> new ROCBinary(10));
        for (Supplier<IEvaluation<?>> maker : evaluations) {
            add(maker.get().getClass().getSimpleName(), given -> {
                IEvaluation<?> evaluation = maker.get();
                evaluation.eval(Nd4j.tile(Networks.labels(), 5, 1), Transforms.softmax(given.of("[30,3]")));
                String text = evaluation instanceof EvaluationCalibration own
                        ? own.getReliabilityDiagram(1).toJson()
                                + own.getResidualPlot(0).toJson()
                        : evaluation.stats();
                return List.of(Nd4j.createFromArray(Pattern.compile("\\d+(\\.\\d+)?")
                        .matcher(text)
                        .results()
                        .mapToDouble(found -> Double.parseDouble(found.group()))
                        .toArray()));
            });
        }
    }

    private static MultiLayerNetwork smallNetwork() {
        return Networks.network(
                Networks.settings(), InputType.feedForward(4), Networks.dense().build(), Networks.classifier());
    }

    static SameDiff smallGraph() {
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.placeHolder("x", DataType.FLOAT, -1, 4);
        SDVariable hidden =
                graph.nn().gelu(graph.nn().linear(x, graph.var(Nd4j.randn(4, 5)), graph.var(Nd4j.zeros(5))));
        SDVariable logits = hidden.mmul("logits", graph.var(Nd4j.randn(5, 3)));
        graph.loss().softmaxCrossEntropy("loss", graph.placeHolder("y", DataType.FLOAT, -1, 3), logits, null);
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Adam(0.05))
                .l2(0.01)
                .dataSetFeatureMapping("x")
                .dataSetLabelMapping("y")
                .build());
        return graph;
    }

    private void addModels() {
        add("early stopping", given -> {
            DataSet data = new DataSet(given.of("[6,4]"), Networks.labels());
            EarlyStoppingResult<MultiLayerNetwork> result = new EarlyStoppingTrainer(
                            new EarlyStoppingConfiguration.Builder<MultiLayerNetwork>()
                                    .epochTerminationConditions(new MaxEpochsTerminationCondition(4))
                                    .scoreCalculator(new DataSetLossCalculator(new ViewIterator(data, 6), true))
                                    .modelSaver(new InMemoryModelSaver<>())
                                    .build(),
                            smallNetwork(),
                            new ViewIterator(data, 3))
                    .fit();
            return List.of(
                    Nd4j.createFromArray(result.getBestModelEpoch(), result.getBestModelScore()),
                    result.getBestModel().params());
        });
        add("parallel inference", given -> {
            ParallelInference inference = new ParallelInference.Builder(smallNetwork())
                    .inferenceMode(InferenceMode.BATCHED)
                    .workers(2)
                    .build();
            try {
                List<INDArray> batches =
                        Stream.generate(() -> given.of("[2,4]")).limit(8).toList();
                return batches.parallelStream().map(inference::output).toList();
            } finally {
                inference.shutdown();
            }
        });
        add("samediff", given -> {
            SameDiff graph = smallGraph();
            DataSet data = new DataSet(given.of("[6,4]"), Networks.labels());
            return List.of(
                    graph.fit(new ViewIterator(data, 6), 5).getLossCurve().getLossValues(),
                    graph.outputSingle(Map.of("x", data.getFeatures()), "logits"));
        });
        add("keras", given -> {
            try (InputStream model = ArrayCases.class.getResourceAsStream("keras.json")) {
                MultiLayerConfiguration configuration = new KerasModel()
                        .modelBuilder()
                        .modelJsonInputStream(model)
                        .enforceTrainingConfig(false)
                        .buildSequential()
                        .getMultiLayerConfiguration();
                MultiLayerNetwork network = new MultiLayerNetwork(configuration);
                network.init();
                network.setParams(given.random("", 1, network.numParams()).divi(4));
                return List.of(network.output(given.of("[2,6,6,3]")));
            } catch (IOException
                    | InvalidKerasConfigurationException
                    | UnsupportedKerasConfigurationException failure) {
                throw new IllegalStateException(failure);
            }
        });
    }
}
