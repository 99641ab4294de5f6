package org.sdops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.Checks.assertHolds;
import static org.sdops.Checks.assertRefused;
import static org.sdops.Checks.vector;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
        Path file = Files.write(folder.resolve("model.onnx"), onnx("Neg"));
        assertRefused(".onnx", () -> Graph.load(file).save(file));
        assertArrayEquals(onnx("Neg"), Files.readAllBytes(file));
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
