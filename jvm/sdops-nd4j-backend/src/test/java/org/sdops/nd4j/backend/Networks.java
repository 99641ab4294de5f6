package org.sdops.nd4j.backend;

import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;

/** The parts of a small classifier, with seeded weights. */
final class Networks {
    static final int BATCH = 6;
    static final int CLASSES = 3;

    private Networks() {}

    static NeuralNetConfiguration.Builder settings() {
        return new NeuralNetConfiguration.Builder()
                .seed(7)
                .activation(Activation.TANH)
                .updater(new Sgd(0.05));
    }

    static DenseLayer.Builder dense() {
        return new DenseLayer.Builder().nOut(5);
    }

    static Layer classifier() {
        return new OutputLayer.Builder()
                .nOut(CLASSES)
                .activation(Activation.SOFTMAX)
                .build();
    }

    static INDArray labels() {
        return Nd4j.tile(Nd4j.eye(CLASSES), BATCH / CLASSES, 1);
    }

    static MultiLayerNetwork network(NeuralNetConfiguration.Builder settings, InputType input, Layer... layers) {
        MultiLayerNetwork network =
                new MultiLayerNetwork(settings.list(layers).setInputType(input).build());
        network.init();
        return network;
    }
}
