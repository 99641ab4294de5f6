package org.sdops.nd4j.backend;

import static org.sdops.nd4j.backend.Networks.BATCH;
import static org.sdops.nd4j.backend.Networks.CLASSES;
import static org.sdops.nd4j.backend.Networks.classifier;
import static org.sdops.nd4j.backend.Networks.dense;
import static org.sdops.nd4j.backend.Networks.labels;
import static org.sdops.nd4j.backend.Networks.network;
import static org.sdops.nd4j.backend.Networks.settings;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.GradientNormalization;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.conf.constraint.MaxNormConstraint;
import org.deeplearning4j.nn.conf.constraint.MinMaxNormConstraint;
import org.deeplearning4j.nn.conf.constraint.NonNegativeConstraint;
import org.deeplearning4j.nn.conf.constraint.UnitNormConstraint;
import org.deeplearning4j.nn.conf.distribution.BinomialDistribution;
import org.deeplearning4j.nn.conf.distribution.ConstantDistribution;
import org.deeplearning4j.nn.conf.distribution.LogNormalDistribution;
import org.deeplearning4j.nn.conf.distribution.NormalDistribution;
import org.deeplearning4j.nn.conf.distribution.OrthogonalDistribution;
import org.deeplearning4j.nn.conf.distribution.TruncatedNormalDistribution;
import org.deeplearning4j.nn.conf.distribution.UniformDistribution;
import org.deeplearning4j.nn.conf.dropout.AlphaDropout;
import org.deeplearning4j.nn.conf.dropout.Dropout;
import org.deeplearning4j.nn.conf.dropout.GaussianDropout;
import org.deeplearning4j.nn.conf.dropout.GaussianNoise;
import org.deeplearning4j.nn.conf.dropout.SpatialDropout;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.graph.GraphVertex;
import org.deeplearning4j.nn.conf.graph.L2NormalizeVertex;
import org.deeplearning4j.nn.conf.graph.L2Vertex;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.ScaleVertex;
import org.deeplearning4j.nn.conf.graph.ShiftVertex;
import org.deeplearning4j.nn.conf.graph.SubsetVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.AutoEncoder;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.CapsuleLayer;
import org.deeplearning4j.nn.conf.layers.CapsuleStrengthLayer;
import org.deeplearning4j.nn.conf.layers.CenterLossOutputLayer;
import org.deeplearning4j.nn.conf.layers.Cnn3DLossLayer;
import org.deeplearning4j.nn.conf.layers.CnnLossLayer;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.conf.layers.Convolution3D;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Deconvolution2D;
import org.deeplearning4j.nn.conf.layers.Deconvolution3D;
import org.deeplearning4j.nn.conf.layers.DepthwiseConvolution2D;
import org.deeplearning4j.nn.conf.layers.DropoutLayer;
import org.deeplearning4j.nn.conf.layers.EmbeddingLayer;
import org.deeplearning4j.nn.conf.layers.EmbeddingSequenceLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LearnedSelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.LocalResponseNormalization;
import org.deeplearning4j.nn.conf.layers.LocallyConnected1D;
import org.deeplearning4j.nn.conf.layers.LocallyConnected2D;
import org.deeplearning4j.nn.conf.layers.LossLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PReLULayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.PrimaryCapsules;
import org.deeplearning4j.nn.conf.layers.RecurrentAttentionLayer;
import org.deeplearning4j.nn.conf.layers.RnnLossLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.SelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.SeparableConvolution2D;
import org.deeplearning4j.nn.conf.layers.SpaceToBatchLayer;
import org.deeplearning4j.nn.conf.layers.SpaceToDepthLayer;
import org.deeplearning4j.nn.conf.layers.Subsampling1DLayer;
import org.deeplearning4j.nn.conf.layers.Subsampling3DLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.Upsampling1D;
import org.deeplearning4j.nn.conf.layers.Upsampling2D;
import org.deeplearning4j.nn.conf.layers.Upsampling3D;
import org.deeplearning4j.nn.conf.layers.ZeroPadding1DLayer;
import org.deeplearning4j.nn.conf.layers.ZeroPadding3DLayer;
import org.deeplearning4j.nn.conf.layers.ZeroPaddingLayer;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping1D;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping2D;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping3D;
import org.deeplearning4j.nn.conf.layers.misc.ElementWiseMultiplicationLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.conf.layers.misc.RepeatVector;
import org.deeplearning4j.nn.conf.layers.objdetect.Yolo2OutputLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.conf.layers.recurrent.SimpleRnn;
import org.deeplearning4j.nn.conf.layers.recurrent.TimeDistributed;
import org.deeplearning4j.nn.conf.layers.util.MaskLayer;
import org.deeplearning4j.nn.conf.layers.util.MaskZeroLayer;
import org.deeplearning4j.nn.conf.layers.variational.VariationalAutoencoder;
import org.deeplearning4j.nn.conf.ocnn.OCNNOutputLayer;
import org.deeplearning4j.nn.conf.weightnoise.DropConnect;
import org.deeplearning4j.nn.conf.weightnoise.WeightNoise;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.config.AMSGrad;
import org.nd4j.linalg.learning.config.AdaDelta;
import org.nd4j.linalg.learning.config.AdaGrad;
import org.nd4j.linalg.learning.config.AdaMax;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.Nadam;
import org.nd4j.linalg.learning.config.Nesterovs;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.learning.config.RmsProp;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.ILossFunction;
import org.nd4j.linalg.lossfunctions.impl.LossBinaryXENT;
import org.nd4j.linalg.lossfunctions.impl.LossCosineProximity;
import org.nd4j.linalg.lossfunctions.impl.LossFMeasure;
import org.nd4j.linalg.lossfunctions.impl.LossHinge;
import org.nd4j.linalg.lossfunctions.impl.LossKLD;
import org.nd4j.linalg.lossfunctions.impl.LossL1;
import org.nd4j.linalg.lossfunctions.impl.LossL2;
import org.nd4j.linalg.lossfunctions.impl.LossMAE;
import org.nd4j.linalg.lossfunctions.impl.LossMAPE;
import org.nd4j.linalg.lossfunctions.impl.LossMCXENT;
import org.nd4j.linalg.lossfunctions.impl.LossMSE;
import org.nd4j.linalg.lossfunctions.impl.LossMSLE;
import org.nd4j.linalg.lossfunctions.impl.LossMixtureDensity;
import org.nd4j.linalg.lossfunctions.impl.LossMultiLabel;
import org.nd4j.linalg.lossfunctions.impl.LossNegativeLogLikelihood;
import org.nd4j.linalg.lossfunctions.impl.LossPoisson;
import org.nd4j.linalg.lossfunctions.impl.LossSparseMCXENT;
import org.nd4j.linalg.lossfunctions.impl.LossSquaredHinge;
import org.nd4j.linalg.lossfunctions.impl.LossWasserstein;

/** DL4J's layers, losses, updaters, activations and dropouts: the losses of five steps, and then the outputs. */
final class NetworkCases implements Supplier<Stream<Case>> {
    private static final double TOLERANCE = 1e-3;
    private static final long[] VECTOR = {BATCH, 4};
    private static final long[] SEQUENCE = {BATCH, 4, 5};
    private static final long[] IMAGE = {BATCH, 4, 6, 6};
    private static final long[] VOLUME = {BATCH, 2, 4, 4, 4};

    private final List<Case> cases = new ArrayList<>();

    @Override
    public Stream<Case> get() {
        addVectorLayers();
        addSequenceLayers();
        addImageLayers();
        addVolumeLayers();
        addOutputLayers();
        addSettings();
        addVertices();
        return cases.stream();
    }

    private void addVectorLayers() {
        layer("dense", VECTOR, () -> dense().build());
        layer("layer norm", VECTOR, () -> dense().hasLayerNorm(true).build());
        layer("batch norm", VECTOR, () -> new BatchNormalization.Builder().build());
        layer("activation", VECTOR, () -> new ActivationLayer(Activation.ELU));
        layer("dropout layer", VECTOR, () -> new DropoutLayer(0.7));
        layer(
                "prelu",
                VECTOR,
                () -> new PReLULayer.Builder().inputShape(4).nOut(4).build());
        layer(
                "elementwise",
                VECTOR,
                () -> new ElementWiseMultiplicationLayer.Builder().nOut(4).build());
        layer("frozen", VECTOR, () -> new FrozenLayer(dense().build()));
        layer("frozen with backprop", VECTOR, () -> new FrozenLayerWithBackprop(dense().build()));
        layer(
                "repeat",
                VECTOR,
                () -> new RepeatVector.Builder<>().repetitionFactor(3).build());
        layer(
                "autoencoder",
                VECTOR,
                () -> new AutoEncoder.Builder().corruptionLevel(0.3).nOut(3).build());
        layer(
                "variational",
                VECTOR,
                () -> new VariationalAutoencoder.Builder()
                        .encoderLayerSizes(5)
                        .decoderLayerSizes(5)
                        .nOut(3)
                        .build());
        add(
                "embedding",
                given -> trained(
                        network(
                                settings(),
                                InputType.feedForward(7),
                                new EmbeddingLayer.Builder().nIn(7).nOut(4).build(),
                                classifier()),
                        new DataSet(indices(BATCH, 1), labels())));
        add(
                "embedded sequence",
                given -> trained(
                        network(
                                settings(),
                                null,
                                new EmbeddingSequenceLayer.Builder()
                                        .nIn(7)
                                        .nOut(4)
                                        .inputLength(5)
                                        .build(),
                                new GlobalPoolingLayer(),
                                new OutputLayer.Builder()
                                        .nIn(4)
                                        .nOut(CLASSES)
                                        .activation(Activation.SOFTMAX)
                                        .build()),
                        new DataSet(indices(BATCH, 5), labels())));
    }

    private void addSequenceLayers() {
        layer("lstm", SEQUENCE, () -> new LSTM.Builder().nOut(5).build());
        layer("graves lstm", SEQUENCE, NetworkCases::peepholeLstm);
        layer("graves bidirectional", SEQUENCE, NetworkCases::peepholeLstmBothWays);
        layer("simple rnn", SEQUENCE, () -> new SimpleRnn.Builder().nOut(5).build());
        layer(
                "bidirectional",
                SEQUENCE,
                () -> new Bidirectional(new LSTM.Builder().nOut(3).build()));
        layer(
                "last step",
                SEQUENCE,
                () -> new LastTimeStep(new LSTM.Builder().nOut(3).build()));
        layer("time distributed", SEQUENCE, () -> new TimeDistributed(dense().build()));
        layer("mask", SEQUENCE, MaskLayer::new);
        layer(
                "mask zero",
                SEQUENCE,
                () -> new MaskZeroLayer(new LSTM.Builder().nOut(3).build(), 0));
        layer(
                "conv1d",
                SEQUENCE,
                () -> new Convolution1DLayer.Builder(3).nOut(3).build());
        layer(
                "causal conv1d",
                SEQUENCE,
                () -> new Convolution1DLayer.Builder(2)
                        .convolutionMode(ConvolutionMode.Causal)
                        .nOut(3)
                        .build());
        layer(
                "pool1d",
                SEQUENCE,
                () -> new Subsampling1DLayer.Builder(2).stride(1).build());
        layer("upsampling1d", SEQUENCE, () -> new Upsampling1D.Builder(2).build());
        layer("padding1d", SEQUENCE, () -> new ZeroPadding1DLayer(1, 2));
        layer("cropping1d", SEQUENCE, () -> new Cropping1D(1, 1));
        layer(
                "local1d",
                SEQUENCE,
                () -> new LocallyConnected1D.Builder().kernelSize(2).nOut(3).build());
        layer(
                "self-attention",
                SEQUENCE,
                () -> new SelfAttentionLayer.Builder()
                        .nOut(4)
                        .nHeads(2)
                        .projectInput(true)
                        .build());
        layer(
                "plain self-attention",
                SEQUENCE,
                () -> new SelfAttentionLayer.Builder()
                        .nIn(4)
                        .nOut(4)
                        .nHeads(1)
                        .projectInput(false)
                        .build());
        layer(
                "learned attention",
                SEQUENCE,
                () -> new LearnedSelfAttentionLayer.Builder()
                        .nOut(4)
                        .nHeads(2)
                        .nQueries(3)
                        .projectInput(true)
                        .build());
        layer(
                "recurrent attention",
                SEQUENCE,
                () -> new RecurrentAttentionLayer.Builder()
                        .nOut(4)
                        .nHeads(2)
                        .projectInput(true)
                        .build());
        for (PoolingType type : PoolingType.values()) {
            add(
                    "masked global pooling " + type,
                    given -> trained(
                            network(
                                    settings(),
                                    InputType.recurrent(4),
                                    new LSTM.Builder().nOut(3).build(),
                                    new GlobalPoolingLayer(type),
                                    classifier()),
                            new DataSet(given.random("", SEQUENCE), labels(), mask(), null)));
        }
    }

    @SuppressWarnings("deprecation")
    private static Layer peepholeLstm() {
        return new org.deeplearning4j.nn.conf.layers.GravesLSTM.Builder()
                .nOut(5)
                .build();
    }

    @SuppressWarnings("deprecation")
    private static Layer peepholeLstmBothWays() {
        return new org.deeplearning4j.nn.conf.layers.GravesBidirectionalLSTM.Builder()
                .nOut(3)
                .build();
    }

    private void addImageLayers() {
        layer("conv2d", IMAGE, () -> new ConvolutionLayer.Builder(3, 3).nOut(3).build());
        layer(
                "strided conv2d",
                IMAGE,
                () -> new ConvolutionLayer.Builder(3, 2)
                        .stride(2, 2)
                        .convolutionMode(ConvolutionMode.Same)
                        .nOut(3)
                        .build());
        layer(
                "dilated conv2d",
                IMAGE,
                () -> new ConvolutionLayer.Builder(2, 2)
                        .dilation(2, 2)
                        .padding(1, 1)
                        .nOut(3)
                        .build());
        layer(
                "deconv2d",
                IMAGE,
                () -> new Deconvolution2D.Builder(2, 2).stride(2, 2).nOut(3).build());
        layer(
                "depthwise",
                IMAGE,
                () -> new DepthwiseConvolution2D.Builder(3, 3)
                        .depthMultiplier(2)
                        .build());
        layer(
                "separable",
                IMAGE,
                () -> new SeparableConvolution2D.Builder(3, 3)
                        .depthMultiplier(2)
                        .nOut(3)
                        .build());
        for (PoolingType type : List.of(PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM)) {
            layer(
                    "pool2d " + type,
                    IMAGE,
                    () -> new SubsamplingLayer.Builder(type)
                            .pnorm(2)
                            .kernelSize(3, 3)
                            .stride(2, 2)
                            .convolutionMode(ConvolutionMode.Same)
                            .build());
            layer("global pooling " + type, IMAGE, () -> new GlobalPoolingLayer(type));
        }
        layer("image batch norm", IMAGE, () -> new BatchNormalization.Builder().build());
        layer(
                "response norm",
                IMAGE,
                () -> new LocalResponseNormalization.Builder().n(3).build());
        layer("upsampling2d", IMAGE, () -> new Upsampling2D.Builder(2).build());
        layer("padding2d", IMAGE, () -> new ZeroPaddingLayer(1, 0, 2, 1));
        layer("cropping2d", IMAGE, () -> new Cropping2D(1, 0, 2, 1));
        layer("space to depth", IMAGE, () -> new SpaceToDepthLayer.Builder<>(2).build());
        layer(
                "local2d",
                IMAGE,
                () -> new LocallyConnected2D.Builder().kernelSize(4, 4).nOut(2).build());
        add(
                "space to batch",
                given -> trained(
                        network(
                                settings(),
                                typeOf(IMAGE),
                                sameSize(IMAGE),
                                new SpaceToBatchLayer.Builder<>(new int[] {2, 2}).build(),
                                classifier()),
                        new DataSet(given.random("", IMAGE), Nd4j.tile(labels(), 4, 1))));
        add(
                "channels last",
                given -> trained(
                        network(
                                settings(),
                                InputType.convolutional(6, 6, 4, CNN2DFormat.NHWC),
                                new ConvolutionLayer.Builder(3, 3).nOut(3).build(),
                                new BatchNormalization(),
                                new SubsamplingLayer.Builder(2, 2).build(),
                                classifier()),
                        new DataSet(given.random("", BATCH, 6, 6, 4), labels())));
        add(
                "capsules",
                given -> trained(
                        network(
                                settings(),
                                typeOf(IMAGE),
                                new PrimaryCapsules.Builder(2, 2)
                                        .kernelSize(3, 3)
                                        .stride(2, 2)
                                        .build(),
                                new CapsuleLayer.Builder(CLASSES, 2, 2).build(),
                                new CapsuleStrengthLayer.Builder().build(),
                                new LossLayer.Builder(new LossMCXENT())
                                        .activation(Activation.SOFTMAX)
                                        .build()),
                        new DataSet(given.random("", IMAGE), labels())));
    }

    private void addVolumeLayers() {
        layer(
                "conv3d",
                VOLUME,
                () -> new Convolution3D.Builder(2, 2, 2)
                        .dataFormat(Convolution3D.DataFormat.NCDHW)
                        .nOut(3)
                        .build());
        layer(
                "deconv3d",
                VOLUME,
                () -> new Deconvolution3D.Builder()
                        .kernelSize(2, 2, 2)
                        .dataFormat(Convolution3D.DataFormat.NCDHW)
                        .nOut(2)
                        .build());
        for (PoolingType type : List.of(PoolingType.MAX, PoolingType.AVG)) {
            layer(
                    "pool3d " + type,
                    VOLUME,
                    () -> new Subsampling3DLayer.Builder(type)
                            .kernelSize(2, 2, 2)
                            .build());
        }
        layer("upsampling3d", VOLUME, () -> new Upsampling3D.Builder(2).build());
        layer("padding3d", VOLUME, () -> new ZeroPadding3DLayer.Builder(1, 0, 1).build());
        layer("cropping3d", VOLUME, () -> new Cropping3D(1, 0, 1));
    }

    private void addOutputLayers() {
        output(
                "rnn output",
                SEQUENCE,
                () -> new RnnOutputLayer.Builder(new LossMSE()).nOut(4).build());
        output("rnn loss", SEQUENCE, () -> new RnnLossLayer.Builder(new LossMSE()).build());
        output("cnn loss", IMAGE, () -> new CnnLossLayer.Builder(new LossMSE()).build());
        output(
                "cnn3d loss",
                VOLUME,
                () -> new Cnn3DLossLayer.Builder(Convolution3D.DataFormat.NCDHW)
                        .lossFunction(new LossMSE())
                        .build());
        add(
                "center loss",
                given -> onVectors(
                        given,
                        settings(),
                        dense().build(),
                        new CenterLossOutputLayer.Builder()
                                .nOut(CLASSES)
                                .activation(Activation.SOFTMAX)
                                .build()));
        add(
                "one class",
                given -> onVectors(
                        given,
                        settings(),
                        dense().build(),
                        new OCNNOutputLayer.Builder()
                                .hiddenLayerSize(3)
                                .windowSize(12)
                                .build()));
        add("yolo", given -> {
            INDArray boxes = Nd4j.zeros(BATCH, 6, 6, 6);
            for (int k = 0; k < BATCH; k++) {
                boxes.get(NDArrayIndex.point(k), NDArrayIndex.all(), NDArrayIndex.point(2), NDArrayIndex.point(3))
                        .assign(Nd4j.createFromArray(2.5f, 1.75f, 4.25f, 3.5f, k % 2, 1 - k % 2));
            }
            Layer last = new Yolo2OutputLayer.Builder()
                    .boundingBoxPriors(Nd4j.createFromArray(new float[][] {{1, 2}, {2, 1}}))
                    .build();
            return trained(
                    network(
                            settings(),
                            typeOf(IMAGE),
                            new ConvolutionLayer.Builder(1, 1).nOut(14).build(),
                            last),
                    new DataSet(given.random("", IMAGE), boxes));
        });
        Stream.of(
                        new LossBinaryXENT(),
                        new LossCosineProximity(),
                        new LossHinge(),
                        new LossKLD(),
                        new LossL1(),
                        new LossL2(),
                        new LossMAE(),
                        new LossMAPE(),
                        new LossMCXENT(),
                        new LossMSE(),
                        new LossMSLE(),
                        new LossMultiLabel(),
                        new LossNegativeLogLikelihood(),
                        new LossPoisson(),
                        new LossSquaredHinge(),
                        new LossWasserstein())
                .forEach(loss -> add(
                        "loss " + loss.name(),
                        given -> trained(
                                withLoss(
                                        loss,
                                        CLASSES,
                                        loss instanceof LossMCXENT ? Activation.SOFTMAX : Activation.SIGMOID),
                                new DataSet(
                                        given.random("", VECTOR),
                                        loss instanceof LossMAPE ? labels().add(0.5) : labels()))));
        add(
                "loss F measure",
                given -> trained(
                        withLoss(new LossFMeasure(), 1, Activation.SIGMOID),
                        new DataSet(given.random("", VECTOR), given.random("0", BATCH, 1))));
        add(
                "loss sparse",
                given -> trained(
                        withLoss(new LossSparseMCXENT(), 7, Activation.SOFTMAX),
                        new DataSet(given.random("", VECTOR), indices(BATCH, 1))));
        add(
                "loss mixture",
                given -> trained(
                        withLoss(
                                LossMixtureDensity.builder()
                                        .gaussians(2)
                                        .labelWidth(CLASSES)
                                        .build(),
                                10,
                                Activation.IDENTITY),
                        new DataSet(given.random("", VECTOR), labels())));
    }

    private void addSettings() {
        for (Activation activation : Activation.values()) {
            add(
                    "activation " + activation,
                    given -> onVectors(
                            given, settings(), dense().activation(activation).build(), classifier()));
        }
        Stream.of(
                        new AMSGrad(0.01),
                        new AdaDelta(),
                        new AdaGrad(0.05),
                        new AdaMax(0.01),
                        new Adam(0.01),
                        new Nadam(0.01),
                        new Nesterovs(0.05),
                        new NoOp(),
                        new RmsProp(0.01),
                        new Sgd(0.1))
                .forEach(updater -> setting(
                        "updater " + updater.getClass().getSimpleName(), settings -> settings.updater(updater)));
        Stream.of(new Dropout(0.7), new AlphaDropout(0.8), new GaussianDropout(0.2), new GaussianNoise(0.2))
                .forEach(dropout -> setting(
                        "dropout " + dropout.getClass().getSimpleName(), settings -> settings.dropOut(dropout)));
        layer("spatial dropout", IMAGE, () -> new DropoutLayer(new SpatialDropout(0.7)));
        setting("drop connect", settings -> settings.weightNoise(new DropConnect(0.8)));
        setting("weight noise", settings -> settings.weightNoise(new WeightNoise(new NormalDistribution(0, 0.1))));
        setting("penalties", settings -> settings.l1(0.01).l2(0.02));
        setting("weight decay", settings -> settings.weightDecay(0.1));
        setting("float64", settings -> settings.dataType(DataType.DOUBLE));
        setting(
                "no workspaces",
                settings ->
                        settings.trainingWorkspaceMode(WorkspaceMode.NONE).inferenceWorkspaceMode(WorkspaceMode.NONE));
        for (GradientNormalization kind : GradientNormalization.values()) {
            setting(
                    "gradients " + kind,
                    settings -> settings.gradientNormalization(kind).gradientNormalizationThreshold(0.05));
        }
        Stream.of(
                        new MaxNormConstraint(0.5, 0),
                        new MinMaxNormConstraint(0.3, 0.6, 0),
                        new NonNegativeConstraint(),
                        new UnitNormConstraint(0))
                .forEach(constraint -> setting(
                        "constraint " + constraint.getClass().getSimpleName(),
                        settings -> settings.constrainWeights(constraint)));
        Stream.of(WeightInit.values())
                .filter(init -> init != WeightInit.DISTRIBUTION && init != WeightInit.IDENTITY)
                .forEach(init -> setting("weights " + init, settings -> settings.weightInit(init)));
        Stream.of(
                        new BinomialDistribution(3, 0.3),
                        new ConstantDistribution(0.1),
                        new LogNormalDistribution(-2, 0.5),
                        new OrthogonalDistribution(1),
                        new TruncatedNormalDistribution(0, 0.5),
                        new UniformDistribution(-1, 1))
                .forEach(distribution -> setting(
                        "weights " + distribution.getClass().getSimpleName(),
                        settings -> settings.weightInit(distribution)));
    }

    private void addVertices() {
        for (ElementWiseVertex.Op op : ElementWiseVertex.Op.values()) {
            vertex("elementwise " + op, () -> new ElementWiseVertex(op), "a", "b");
        }
        vertex("merge", MergeVertex::new, "a", "b");
        vertex("distance", L2Vertex::new, "a", "b");
        vertex("unit length", L2NormalizeVertex::new, "a");
        vertex("scale", () -> new ScaleVertex(2), "a");
        vertex("shift", () -> new ShiftVertex(2), "a");
        vertex("subset", () -> new SubsetVertex(1, 3), "a");
    }

    private void vertex(String name, Supplier<GraphVertex> vertex, String... inputs) {
        add("vertex " + name, given -> {
            ComputationGraphConfiguration.GraphBuilder builder =
                    settings().graphBuilder().addInputs("x");
            Stream.of(inputs).forEach(input -> builder.layer(input, dense().build(), "x"));
            ComputationGraph graph = new ComputationGraph(builder.addVertex("v", vertex.get(), inputs)
                    .layer("y", classifier(), "v")
                    .setOutputs("y")
                    .setInputTypes(typeOf(VECTOR))
                    .build());
            graph.init();
            DataSet batch = new DataSet(given.random("", VECTOR), labels());
            return List.of(lossesOf(graph, () -> graph.fit(batch)), graph.outputSingle(batch.getFeatures()));
        });
    }

    private void add(String name, Function<Operands, List<INDArray>> work) {
        cases.add(Case.of(name, TOLERANCE, work));
    }

    /** Between a layer that gets its gradient and a classifier. */
    private void layer(String name, long[] shape, Supplier<Layer> layer) {
        add(name, given -> {
            List<Layer> layers = new ArrayList<>(List.of(sameSize(shape), layer.get()));
            InputType type = network(settings(), typeOf(shape), sameSize(shape), layer.get())
                    .getLayerWiseConfigurations()
                    .getLayerActivationTypes(typeOf(shape))
                    .get(1);
            if (type.getType() == InputType.Type.RNN || type.getType() == InputType.Type.CNN3D) {
                layers.add(new GlobalPoolingLayer(PoolingType.AVG));
            }
            layers.add(classifier());
            MultiLayerNetwork network = network(settings(), typeOf(shape), layers.toArray(new Layer[0]));
            DataSet batch = new DataSet(given.random("", shape), labels());
            if (network.getLayer(1).isPretrainLayer()) {
                network.pretrainLayer(1, batch.getFeatures());
            }
            return trained(network, batch);
        });
    }

    private void output(String name, long[] shape, Supplier<Layer> layer) {
        add(
                name,
                given -> trained(
                        network(settings(), typeOf(shape), sameSize(shape), layer.get()),
                        new DataSet(given.random("", shape), given.random("p", shape))));
    }

    private void setting(String name, UnaryOperator<NeuralNetConfiguration.Builder> change) {
        add(name, given -> onVectors(given, change.apply(settings()), dense().build(), classifier()));
    }

    private static List<INDArray> onVectors(Operands given, NeuralNetConfiguration.Builder settings, Layer... layers) {
        return trained(network(settings, typeOf(VECTOR), layers), new DataSet(given.random("", VECTOR), labels()));
    }

    private static MultiLayerNetwork withLoss(ILossFunction loss, int width, Activation activation) {
        return network(
                settings(),
                typeOf(VECTOR),
                dense().build(),
                new OutputLayer.Builder(loss).nOut(width).activation(activation).build());
    }

    private static Layer sameSize(long[] shape) {
        return switch (shape.length) {
            case 2 -> dense().nOut(4).build();
            case 3 -> new SimpleRnn.Builder().nOut(4).build();
            case 4 -> new ConvolutionLayer.Builder(1, 1).nOut(4).build();
            default ->
                new Convolution3D.Builder(1, 1, 1)
                        .dataFormat(Convolution3D.DataFormat.NCDHW)
                        .nOut(2)
                        .build();
        };
    }

    private static InputType typeOf(long[] shape) {
        return switch (shape.length) {
            case 2 -> InputType.feedForward(shape[1]);
            case 3 -> InputType.recurrent(shape[1], shape[2]);
            case 4 -> InputType.convolutional(shape[2], shape[3], shape[1]);
            default ->
                InputType.convolutional3D(Convolution3D.DataFormat.NCDHW, shape[2], shape[3], shape[4], shape[1]);
        };
    }

    private static INDArray indices(int rows, int columns) {
        return Nd4j.arange(rows * columns)
                .castTo(DataType.FLOAT)
                .muli(3)
                .fmodi(7)
                .reshape(rows, columns);
    }

    /** The sequences have from 2 to 5 steps. */
    private static INDArray mask() {
        float[][] steps = new float[BATCH][5];
        for (int row = 0; row < BATCH; row++) {
            Arrays.fill(steps[row], 0, 2 + row % 4, 1);
        }
        return Nd4j.createFromArray(steps);
    }

    private static INDArray lossesOf(Model model, Runnable step) {
        double[] losses = new double[5];
        for (int k = 0; k < losses.length; k++) {
            step.run();
            losses[k] = model.score();
            if (!Double.isFinite(losses[k]) || losses[k] == 0) {
                throw new IllegalStateException("The loss is " + losses[k]);
            }
        }
        // A tolerance is absolute below 1, and this makes it a share of each loss.
        return Nd4j.createFromArray(losses).muli(1e6);
    }

    private static List<INDArray> trained(MultiLayerNetwork network, DataSet batch) {
        return List.of(lossesOf(network, () -> network.fit(batch)), network.output(batch.getFeatures()));
    }
}
