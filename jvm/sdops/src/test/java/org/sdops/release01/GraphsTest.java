package org.sdops.release01;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.release01.Checks.assertHolds;
import static org.sdops.release01.Checks.matrix;
import static org.sdops.release01.Checks.vector;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sdops.Arguments;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.PreparedGraph;
import org.sdops.Variable;

/** Building, running and saving graphs. */
class GraphsTest {
    private static Graph product() {
        Graph graph = new Graph();
        Variable x = graph.placeholder("x", DataType.DOUBLE, -1, 3);
        Variable w = graph.variable("w", vector(1, 0, 2));
        Variable product = graph.apply("multiply", x, w).get(0);
        graph.setLosses(graph.apply("reduce_sum", Arguments.NONE.withI(1), product)
                .get(0)
                .rename("loss"));
        w.mul(graph.constant("c", vector(4))).rename("penalty");
        return graph;
    }

    @Test
    void namesItsValues() {
        try (Graph graph = product()) {
            List<String> names = List.of("w", "c", "loss", "x");
            List<Variable.Type> types = List.of(
                    Variable.Type.VARIABLE, Variable.Type.CONSTANT, Variable.Type.ARRAY, Variable.Type.PLACEHOLDER);
            for (int i = 0; i < names.size(); i++) {
                Variable variable = graph.get(names.get(i));
                assertSame(types.get(i), variable.type());
                assertSame(types.get(i), Variable.Type.values()[i]);
                assertEquals(DataType.DOUBLE, variable.dataType());
                assertEquals(names.get(i), variable.toString());
                assertTrue(graph.variables().contains(variable));
            }
            assertSame(Variable.Type.ARRAY, Variable.Type.valueOf("ARRAY"));
            assertEquals(List.of(graph.get("loss")), graph.losses());
        }
    }

    @Test
    void runsWithGradientsAndSeesLaterValues() {
        Map<String, NDArray> feeds = Map.of("x", matrix());
        try (Graph graph = product();
                PreparedGraph prepared = graph.prepare(List.of("loss"), List.of("w"), List.of("loss", "penalty"))) {
            PreparedGraph.Results results = prepared.run(feeds);
            graph.get("w").value().addi(1);
            assertHolds(prepared.run(feeds).outputs().get("loss"), 13, 31);
            graph.get("w").setValue(vector(0, 1, 0));
            assertHolds(prepared.run(feeds).outputs().get("loss"), 2, 5);

            assertHolds(results.outputs().get("loss"), 7, 16);
            assertHolds(results.gradients().get("w"), 9, 11, 13);
            assertEquals(results, new PreparedGraph.Results(results.outputs(), results.gradients()));
            results.close();
            assertTrue(results.gradients().get("w").isClosed());
        }
    }

    @Test
    void comesBackFromFilesAndBytes(@TempDir Path folder) {
        Path file = folder.resolve("product.fb");
        product().save(file);
        for (Graph graph : List.of(Graph.load(file), Graph.fromBytes(product().toBytes()))) {
            PreparedGraph prepared = graph.prepare(List.of(), List.of("w"));
            assertHolds(prepared.run(Map.of("x", matrix())).gradients().get("w"), 5, 7, 9);
        }
    }
}
