package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.sdops.nd4j.ExecutionerTest.onStock;
import static org.sdops.nd4j.ExecutionerTest.valuesOf;

import java.util.Arrays;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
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
import org.deeplearning4j.nn.conf.layers.SelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.SeparableConvolution2D;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.Upsampling2D;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.AdaDelta;
import org.nd4j.linalg.learning.config.AdaGrad;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.IUpdater;
import org.nd4j.linalg.learning.config.Nesterovs;
import org.nd4j.linalg.learning.config.RmsProp;
import org.nd4j.linalg.learning.config.Sgd;

/** DL4J's networks reach the same weights on sdops as on stock ND4J. */
class TrainingTest {
    private static double[] weightsAfterTraining(IUpdater updater, InputType input, Layer... hidden) {
        Layer[] layers =
                Arrays.copyOf(Arrays.stream(hidden).map(Layer::clone).toArray(Layer[]::new), hidden.length + 1);
        layers[hidden.length] = new OutputLayer.Builder().nOut(3).build();
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .dataType(DataType.DOUBLE)
                .updater(updater)
                .l2(0.01)
                .list(layers)
                .setInputType(input)
                .build());
        network.init();
        long[] shape = input.getShape(true);
        shape[0] = 6;
        INDArray features = Nd4j.randn(DataType.DOUBLE, shape);
        INDArray labels = Nd4j.tile(Nd4j.eye(3), 2, 1).castTo(DataType.DOUBLE);
        // The sequences differ in length.
        INDArray mask =
                shape.length == 3 ? Nd4j.ones(DataType.DOUBLE, 6, shape[2]).putScalar(1, shape[2] - 1, 0) : null;
        for (int step = 0; step < 5; step++) {
            network.fit(features, labels, mask, null);
        }
        return valuesOf(network.params());
    }

    private static void compare(IUpdater updater, InputType input, Layer... hidden) {
        double[] stock = onStock(() -> weightsAfterTraining(updater, input, hidden));
        long before = SdopsExecutioner.calls();
        assertArrayEquals(stock, weightsAfterTraining(updater, input, hidden), 1e-5);
        assertTrue(SdopsExecutioner.calls() > before + 50);
    }

    private static DenseLayer.Builder dense(Activation activation) {
        return new DenseLayer.Builder().nOut(7).activation(activation);
    }

    @TestFactory
    Stream<DynamicTest> activations() {
        return Arrays.stream(Activation.values())
                .filter(activation -> activation != Activation.RRELU)
                .map(activation -> dynamicTest(
                        activation.name(),
                        () -> compare(
                                new Sgd(0.1),
                                InputType.feedForward(5),
                                dense(activation).build())));
    }

    @TestFactory
    Stream<DynamicTest> updatersAndNorms() {
        return Stream.of(new Adam(0.01), new Nesterovs(0.05), new RmsProp(0.01), new AdaGrad(0.05), new AdaDelta())
                .map(updater -> dynamicTest(
                        updater.toString(),
                        () -> compare(
                                updater,
                                InputType.feedForward(5),
                                dense(Activation.TANH).hasLayerNorm(true).build(),
                                new BatchNormalization.Builder().build())));
    }

    @Test
    void recurrent() {
        compare(
                new Sgd(0.1),
                InputType.recurrent(4, 5),
                new LSTM.Builder().nOut(7).activation(Activation.TANH).build(),
                new GlobalPoolingLayer.Builder().build());
    }

    @TestFactory
    Stream<DynamicTest> sequenceLayers() {
        return Stream.of(
                        new Convolution1DLayer.Builder(3)
                                .nOut(4)
                                .convolutionMode(ConvolutionMode.Same)
                                .build(),
                        new Convolution1DLayer.Builder(2)
                                .nOut(4)
                                .convolutionMode(ConvolutionMode.Causal)
                                .build(),
                        new SelfAttentionLayer.Builder()
                                .nOut(4)
                                .nHeads(2)
                                .projectInput(true)
                                .build(),
                        new SelfAttentionLayer.Builder()
                                .nIn(4)
                                .nOut(4)
                                .nHeads(1)
                                .projectInput(false)
                                .build())
                .map(layer -> dynamicTest(
                        layer.getClass().getSimpleName(),
                        () -> compare(
                                new Sgd(0.1),
                                InputType.recurrent(4, 5),
                                layer,
                                new GlobalPoolingLayer.Builder().build())));
    }

    @TestFactory
    Stream<DynamicTest> imageLayers() {
        return Stream.of(
                        new SeparableConvolution2D.Builder(3, 2)
                                .depthMultiplier(2)
                                .nOut(4)
                                .build(),
                        new DepthwiseConvolution2D.Builder(3, 3)
                                .depthMultiplier(2)
                                .convolutionMode(ConvolutionMode.Same)
                                .build(),
                        new Deconvolution2D.Builder(3, 3).stride(2, 2).nOut(4).build(),
                        new Deconvolution2D.Builder(2, 2)
                                .stride(2, 2)
                                .convolutionMode(ConvolutionMode.Same)
                                .nOut(4)
                                .build(),
                        new Upsampling2D.Builder(2).build())
                .map(layer -> dynamicTest(
                        layer.getClass().getSimpleName(),
                        () -> compare(
                                new Sgd(0.01),
                                InputType.convolutional(7, 6, 2),
                                new ConvolutionLayer.Builder(1, 1).nOut(3).build(),
                                layer)));
    }

    @Test
    void convolutional() {
        compare(
                new Sgd(0.1),
                InputType.convolutional(8, 8, 2),
                new ConvolutionLayer.Builder(3, 3).nOut(4).build(),
                new SubsamplingLayer.Builder().kernelSize(2, 2).stride(2, 2).build());
    }
}
