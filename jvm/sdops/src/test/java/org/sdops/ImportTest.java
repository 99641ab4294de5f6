package org.sdops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.Checks.assertHolds;
import static org.sdops.Checks.assertRefused;
import static org.sdops.Checks.vector;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportTest {
    /** A protocol buffer's field of fewer than 128 bytes. */
    private static String field(int number, String bytes) {
        return "" + (char) (number * 8 + 2) + (char) bytes.length() + bytes;
    }

    private static String field(int number, int value) {
        return "" + (char) (number * 8) + (char) value;
    }

    /** y = op(x), for doubles of any number of rows and 2 columns. */
    private static byte[] onnx(String op) {
        String type = field(1, field(1, 11) + field(2, field(1, "") + field(1, field(1, 2))));
        String graph = field(1, field(1, "x") + field(2, "y") + field(4, op))
                + field(11, field(1, "x") + field(2, type))
                + field(12, field(1, "y"));
        return (field(7, graph) + field(8, field(2, 20))).getBytes(StandardCharsets.ISO_8859_1);
    }

    /** Likewise, for any shape. */
    private static byte[] tensorFlow(String op) {
        String type = field(5, field(1, "dtype") + field(2, field(6, 2)));
        return (field(1, field(1, "x") + field(2, "Placeholder") + type)
                        + field(1, field(1, "y") + field(2, op) + field(3, "x")))
                .getBytes(StandardCharsets.ISO_8859_1);
    }

    @Test
    void loadsFilesAndBytes(@TempDir Path folder) throws Exception {
        for (Graph graph : List.of(
                Graph.load(Files.write(folder.resolve("a.Onnx"), onnx("Neg"))),
                Graph.load(Files.write(folder.resolve("a.pb"), tensorFlow("Neg"))),
                Graph.fromBytes(onnx("Neg"), Graph.Format.ONNX),
                Graph.fromBytes(tensorFlow("Neg"), Graph.Format.TENSORFLOW))) {
            assertEquals(List.of(graph.get("x")), graph.inputs());
            assertEquals(List.of(graph.get("y")), graph.outputs());
            PreparedGraph prepared = graph.prepare(List.of("y"), List.of());
            assertHolds(
                    prepared.run(Map.of("x", vector(1, 2).reshape(1, 2)))
                            .outputs()
                            .get("y"),
                    -1,
                    -2);
        }
        assertRefused("the op DeformConv", () -> Graph.fromBytes(onnx("DeformConv"), Graph.Format.ONNX));
    }

    @Test
    void aSaveDoesNotReplaceAModelWithAnotherFormat(@TempDir Path folder) throws Exception {
        Path file = Files.write(folder.resolve("model.pb"), tensorFlow("Neg"));
        assertRefused(".pb", () -> Graph.load(file).save(file));
        assertArrayEquals(tensorFlow("Neg"), Files.readAllBytes(file));
    }

    @Test
    void writesOnnxWithTheChosenOutputs(@TempDir Path folder) throws Exception {
        Graph graph = Graph.fromBytes(onnx("Neg"), Graph.Format.ONNX);
        graph.get("x").exp().rename("unwanted");
        graph.setOutputs(graph.get("y").mul(3).rename("z"));
        graph.save(folder.resolve("a.onnx"));
        assertArrayEquals(graph.toBytes(Graph.Format.ONNX), Files.readAllBytes(folder.resolve("a.onnx")));

        Graph loaded = Graph.load(folder.resolve("a.onnx"));
        assertTrue(graph.has("unwanted"));
        assertFalse(loaded.has("unwanted"));
        assertHolds(
                loaded.prepare().run(Map.of("x", vector(1, 2).reshape(1, 2))).output("z"), -3, -6);
        assertRefused("no variable 'zz'", () -> graph.setOutputs("zz"));
    }

    @Test
    void loadsAStreamAndPassesItsFailureOn() throws Exception {
        Graph built = new Graph();
        built.variable(
                        "w",
                        NDArray.create(
                                LongStream.range(0, 400_000).asDoubleStream().toArray()))
                .sum()
                .rename("total");
        for (Graph.Format format : List.of(Graph.Format.ONNX, Graph.Format.FLAT_BUFFERS)) {
            Graph graph = Graph.load(new ByteArrayInputStream(built.toBytes(format)), format);
            assertEquals(399_999, graph.get("w").value().getLong(-1));
        }
        InputStream closed = InputStream.nullInputStream();
        assertRefused("no ONNX model", () -> Graph.load(new ByteArrayInputStream(new byte[0]), Graph.Format.ONNX));
        closed.close();
        assertThrows(IOException.class, () -> Graph.load(closed, Graph.Format.ONNX));
        assertTrue(Graph.fromBytes(onnx("Neg"), Graph.Format.ONNX).has("y"));
    }

    @Test
    void refusesAMistypedResultAndProfilesARun() {
        PreparedGraph prepared = Graph.fromBytes(onnx("Neg"), Graph.Format.ONNX).prepare("y");
        Map<String, NDArray> feeds = Map.of("x", vector(1, 2).reshape(1, 2));
        PreparedGraph.Results results = prepared.run(feeds);
        assertRefused("no output 'Y': the graph was prepared for [y]", () -> results.output("Y"));
        assertRefused("no output 'Y'", () -> results.outputs().get("Y"));
        assertRefused("no gradient 'x'", () -> results.gradient("x"));
        assertFalse(results.outputs().containsKey("Y"));
        assertEquals(List.of("neg"), List.copyOf(prepared.profile(feeds).keySet()));
        assertTrue(prepared.profile(feeds).get("neg") > 0);
    }

    @Test
    void knowsShapesAsFarAsTheFileDoes() {
        assertArrayEquals(
                new long[] {-1, 2},
                Graph.fromBytes(onnx("Neg"), Graph.Format.ONNX).get("y").shape().orElseThrow());
        assertTrue(Graph.fromBytes(tensorFlow("Neg"), Graph.Format.TENSORFLOW)
                .get("y")
                .shape()
                .isEmpty());
    }

    @Test
    void savesAndLoadsArrays(@TempDir Path folder) {
        Path file = folder.resolve("a.npy");
        vector(1, 2, 3, 4).reshape(2, 2).transpose().save(file);
        assertHolds(NDArray.load(file), 1, 3, 2, 4);
        assertRefused("No such file", () -> NDArray.load(folder.resolve("lost.npy")));
    }
}
