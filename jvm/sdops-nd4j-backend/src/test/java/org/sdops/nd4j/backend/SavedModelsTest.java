package org.sdops.nd4j.backend;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** Stock ND4J and the back end load each other's files, and train on from them alike. */
class SavedModelsTest {
    private static final String OURS = "ours";
    private static final String STOCKS = "stocks";

    /** Saves files into the first folder that it is given. Then it loads those of the second. */
    static final class OnStock {
        private OnStock() {}

        public static void main(String[] arguments) throws IOException {
            save(Path.of(arguments[0]));
            check(Path.of(arguments[1]));
        }
    }

    private static DataSet batch() {
        return new DataSet(new Operands(DataType.FLOAT, Operands.Layout.C).of("[6,4]"), Networks.labels());
    }

    /** The outputs after one more step, which depend on the updaters' states too. */
    private static INDArray trainedOn(MultiLayerNetwork network, SameDiff graph) {
        network.fit(batch());
        graph.fit(batch());
        return Nd4j.hstack(
                network.output(batch().getFeatures()),
                graph.outputSingle(Map.of("x", batch().getFeatures()), "logits"));
    }

    private static void save(Path folder) throws IOException {
        MultiLayerNetwork network = Networks.network(
                Networks.settings().updater(new Adam(0.05)),
                InputType.feedForward(4),
                Networks.dense().build(),
                new BatchNormalization.Builder().build(),
                Networks.classifier());
        SameDiff graph = ArrayCases.smallGraph();
        trainedOn(network, graph);
        Files.createDirectories(folder);
        network.save(folder.resolve("network.zip").toFile());
        graph.save(folder.resolve("graph.fb").toFile(), true);
        INDArray outputs = trainedOn(network, graph);
        Nd4j.saveBinary(outputs, folder.resolve("outputs.bin").toFile());
        Nd4j.writeAsNumpy(outputs, folder.resolve("outputs.npy").toFile());
        Files.write(folder.resolve("outputs.ser"), SerializationUtils.serialize(outputs));
    }

    private static void check(Path folder) throws IOException {
        INDArray outputs = trainedOn(
                MultiLayerNetwork.load(folder.resolve("network.zip").toFile(), true),
                SameDiff.load(folder.resolve("graph.fb").toFile(), true));
        for (INDArray saved : List.of(
                Nd4j.readBinary(folder.resolve("outputs.bin").toFile()),
                Nd4j.createFromNpyFile(folder.resolve("outputs.npy").toFile()),
                SerializationUtils.<INDArray>deserialize(Files.readAllBytes(folder.resolve("outputs.ser"))))) {
            assertArrayEquals(
                    Nd4j.toFlattened(saved).toFloatVector(),
                    Nd4j.toFlattened(outputs).toFloatVector(),
                    1e-4f);
        }
    }

    @Test
    void eachLoadsWhatTheOtherSaved(@TempDir Path folder) throws Exception {
        save(folder.resolve(OURS));
        Jvm.outputOf(Stock.command(
                OnStock.class,
                folder.resolve(STOCKS).toString(),
                folder.resolve(OURS).toString()));
        check(folder.resolve(STOCKS));
    }
}
