package org.sdops.benchmarks;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.apache.commons.lang3.ArrayUtils;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Deconvolution2D;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.DepthwiseConvolution2D;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.SelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.SeparableConvolution2D;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.config.Nesterovs;
import org.nd4j.linalg.learning.config.RmsProp;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Programs that know nothing of sdops. */
final class StockPrograms {
    record Program(Runnable step, DoubleSupplier loss) {}

    static final Map<String, Supplier<Program>> ALL = new LinkedHashMap<>();

    static {
        ALL.put("mlp", StockPrograms::perceptron);
        ALL.put("narrow", StockPrograms::narrow);
        ALL.put("lstm", StockPrograms::recurrent);
        ALL.put("lenet", StockPrograms::leNet);
        ALL.put(
                "batchnorm",
                () -> onImages(
                        32,
                        new ConvolutionLayer.Builder(3, 3)
                                .nOut(32)
                                .activation(Activation.IDENTITY)
                                .build(),
                        new BatchNormalization.Builder().build(),
                        new ActivationLayer(Activation.RELU),
                        new ConvolutionLayer.Builder(3, 3)
                                .stride(2, 2)
                                .nOut(64)
                                .activation(Activation.IDENTITY)
                                .build(),
                        new BatchNormalization.Builder().build(),
                        new ActivationLayer(Activation.RELU)));
        ALL.put("samediff", StockPrograms::feedForwardBlock);
        ALL.put("arrays", () -> arrays(20_000, 100));
        ALL.put("conv1d", StockPrograms::convolution1D);
        ALL.put(
                "separable",
                () -> onImages(
                        32,
                        new SeparableConvolution2D.Builder(3, 3).nOut(32).build(),
                        new SeparableConvolution2D.Builder(3, 3)
                                .stride(2, 2)
                                .nOut(64)
                                .build()));
        ALL.put(
                "depthwise",
                () -> onImages(
                        32,
                        new DepthwiseConvolution2D.Builder(3, 3)
                                .depthMultiplier(2)
                                .build(),
                        new DepthwiseConvolution2D.Builder(5, 5).stride(2, 2).build()));
        ALL.put(
                "transposed",
                () -> onImages(
                        8,
                        new Deconvolution2D.Builder(4, 4).stride(2, 2).nOut(32).build(),
                        new Deconvolution2D.Builder(3, 3).stride(2, 2).nOut(16).build()));
        ALL.put("attention", StockPrograms::selfAttention);
        ALL.put("tiny-mlp", StockPrograms::tinyPerceptron);
        ALL.put("tiny-arrays", () -> arrays(4, 3));
    }

    private StockPrograms() {}

    private static Program perceptron() {
        return training(
                settings(new Adam(1e-3)).l2(1e-4),
                InputType.feedForward(784),
                new DataSet(Nd4j.rand(128, 784), classes(128, 10)),
                dense(512, Activation.RELU).build(),
                dense(256, Activation.RELU).build(),
                classifier(10));
    }

    private static Program tinyPerceptron() {
        return training(
                settings(new Sgd(0.1)),
                InputType.feedForward(4),
                new DataSet(Nd4j.rand(8, 4), classes(8, 3)),
                dense(5, Activation.TANH).build(),
                classifier(3));
    }

    private static Program narrow() {
        return training(
                settings(new Nesterovs(0.01, 0.9)),
                InputType.feedForward(40),
                new DataSet(Nd4j.randn(2048, 40), classes(2048, 5)),
                dense(64, Activation.GELU).hasLayerNorm(true).build(),
                new BatchNormalization.Builder().activation(Activation.IDENTITY).build(),
                dense(64, Activation.GELU).hasLayerNorm(true).build(),
                classifier(5));
    }

    private static Program recurrent() {
        INDArray labels = classes(32 * 50, 60).reshape(32, 50, 60).permute(0, 2, 1);
        return training(
                settings(new RmsProp(1e-3)),
                InputType.recurrent(60),
                new DataSet(Nd4j.rand(DataType.FLOAT, 32, 60, 50), labels.dup('f')),
                new LSTM.Builder().nOut(200).activation(Activation.TANH).build(),
                new RnnOutputLayer.Builder()
                        .nOut(60)
                        .activation(Activation.SOFTMAX)
                        .build());
    }

    private static Program leNet() {
        return training(
                settings(new Adam(1e-3)),
                InputType.convolutionalFlat(28, 28, 1),
                new DataSet(Nd4j.rand(64, 784), classes(64, 10)),
                new ConvolutionLayer.Builder(5, 5)
                        .nOut(20)
                        .activation(Activation.RELU)
                        .build(),
                new SubsamplingLayer.Builder().kernelSize(2, 2).stride(2, 2).build(),
                new ConvolutionLayer.Builder(5, 5)
                        .nOut(50)
                        .activation(Activation.RELU)
                        .build(),
                new SubsamplingLayer.Builder().kernelSize(2, 2).stride(2, 2).build(),
                dense(500, Activation.RELU).build(),
                classifier(10));
    }

    private static Program convolution1D() {
        return training(
                settings(new Adam(1e-3)).convolutionMode(ConvolutionMode.Same).activation(Activation.RELU),
                InputType.recurrent(32, 100),
                new DataSet(Nd4j.rand(DataType.FLOAT, 32, 32, 100), classes(32, 10)),
                new Convolution1DLayer.Builder(5).nOut(64).build(),
                new Convolution1DLayer.Builder(3).nOut(64).build(),
                new GlobalPoolingLayer.Builder(PoolingType.AVG).build(),
                classifier(10));
    }

    /** Layers on 32 square images of 16 channels. */
    private static Program onImages(int side, Layer... layers) {
        return training(
                settings(new Adam(1e-3)).convolutionMode(ConvolutionMode.Same).activation(Activation.RELU),
                InputType.convolutional(side, side, 16),
                new DataSet(Nd4j.rand(DataType.FLOAT, 32, 16, side, side), classes(32, 10)),
                ArrayUtils.addAll(layers, new GlobalPoolingLayer.Builder(PoolingType.AVG).build(), classifier(10)));
    }

    private static Program selfAttention() {
        return training(
                settings(new Adam(1e-3)),
                InputType.recurrent(64, 50),
                new DataSet(Nd4j.rand(DataType.FLOAT, 32, 64, 50), classes(32, 10)),
                new SelfAttentionLayer.Builder()
                        .nOut(64)
                        .nHeads(4)
                        .projectInput(true)
                        .build(),
                new GlobalPoolingLayer.Builder(PoolingType.AVG).build(),
                classifier(10));
    }

    private static Program feedForwardBlock() {
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.placeHolder("x", DataType.FLOAT, -1, 256);
        SDVariable y = graph.placeHolder("y", DataType.FLOAT, -1, 256);
        SDVariable wide = x.mmul(graph.var(Nd4j.randn(256, 1024).divi(16))).add(graph.var(Nd4j.zeros(1024)));
        SDVariable back = graph.nn()
                .gelu(wide)
                .mmul(graph.var(Nd4j.randn(1024, 256).divi(32)))
                .add(graph.var(Nd4j.zeros(256)));
        SDVariable normed =
                graph.nn().layerNorm(back.add(x), graph.var(Nd4j.ones(256)), graph.var(Nd4j.zeros(256)), false, 1);
        graph.math().square(normed.sub(y)).mean("loss").markAsLoss();
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Adam(1e-3))
                .dataSetFeatureMapping("x")
                .dataSetLabelMapping("y")
                .build());
        DataSet batch = new DataSet(Nd4j.randn(512, 256), Nd4j.randn(512, 256));
        Map<String, INDArray> feeds = Map.of("x", batch.getFeatures(), "y", batch.getLabels());
        return new Program(
                () -> graph.fit(batch), () -> graph.outputSingle(feeds, "loss").getDouble(0));
    }

    private static Program arrays(int rows, int columns) {
        INDArray x = Nd4j.randn(rows, columns);
        DoubleSupplier meanPosition = () -> {
            INDArray standard = x.subRowVector(x.mean(0)).diviRowVector(x.std(0));
            INDArray shares = Transforms.softmax(Transforms.tanh(standard));
            return shares.argMax(1).meanNumber().doubleValue();
        };
        return new Program(meanPosition::getAsDouble, meanPosition);
    }

    private static NeuralNetConfiguration.Builder settings(IUpdater updater) {
        return new NeuralNetConfiguration.Builder()
                .seed(1)
                .weightInit(WeightInit.XAVIER)
                .updater(updater);
    }

    private static DenseLayer.Builder dense(int width, Activation activation) {
        return new DenseLayer.Builder().nOut(width).activation(activation);
    }

    private static Layer classifier(int classes) {
        return new OutputLayer.Builder()
                .nOut(classes)
                .activation(Activation.SOFTMAX)
                .build();
    }

    private static INDArray classes(int rows, int count) {
        float[][] labels = new float[rows][count];
        for (int row = 0; row < rows; row++) {
            labels[row][row * 7 % count] = 1;
        }
        return Nd4j.createFromArray(labels);
    }

    private static Program training(
            NeuralNetConfiguration.Builder settings, InputType input, DataSet batch, Layer... layers) {
        MultiLayerNetwork network =
                new MultiLayerNetwork(settings.list(layers).setInputType(input).build());
        network.init();
        return new Program(() -> network.fit(batch), network::score);
    }
}
