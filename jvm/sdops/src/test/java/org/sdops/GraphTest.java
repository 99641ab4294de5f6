package org.sdops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.sdops.Checks.assertHolds;
import static org.sdops.Checks.assertRefused;
import static org.sdops.Checks.vector;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sdops.ops.custom.PowBp;
import org.sdops.ops.scalar.Pow;
import org.sdops.ops.scalar.PowDerivative;

class GraphTest {
    private static final String ODD_NAME = "λ 𝛌 %s";

    @Test
    void aNameThatIsBeingGivenUpGoesToANewVariable() {
        long deadline = System.nanoTime() + 60_000_000_000L;
        try (Graph graph = new Graph()) {
            List<Variable> made = IntStream.range(0, 2000)
                    .parallel()
                    .mapToObj(i -> {
                        while (true) {
                            try {
                                return graph.placeholder("new", DataType.FLOAT).rename("v" + i);
                            } catch (SdopsException taken) {
                                if (System.nanoTime() > deadline) {
                                    throw taken;
                                }
                            }
                        }
                    })
                    .toList();
            for (int i = 0; i < made.size(); i++) {
                assertEquals("v" + i, made.get(i).name());
            }
        }
    }

    private final Graph graph = new Graph();
    private final Variable x = graph.placeholder("x", DataType.DOUBLE, -1);

    private NDArray valueOf(Variable variable, double... fed) {
        return graph.prepare(List.of(variable.name()), List.of())
                .run(Map.of("x", vector(fed)))
                .outputs()
                .get(variable.name());
    }

    @Test
    void branchesAndLoopsNestAndReadOuterValues() {
        Variable limit = graph.constant("", NDArray.scalar(DataType.DOUBLE, 10));
        Variable most = graph.constant("", NDArray.scalar(DataType.LONG, 99));
        // Each positive element is doubled until it reaches the limit.
        Graph.Body doubling = a -> List.of(limit.gt(a.get(1).mul(2)), a.get(1).mul(2));
        Variable z = graph.scan(
                        List.of(),
                        List.of(x),
                        element -> graph.ifElse(
                                element.get(0).gt(0),
                                element,
                                a -> graph.loop(most, limit.gt(a.get(0)), a, doubling),
                                a -> List.of(limit.sub(a.get(0)))))
                .get(0);
        assertHolds(valueOf(z, 1, -2, 3, 11), 16, 12, 12, 11);
        graph.setLoopLimit(5);
        assertRefused("may take 5 turns", () -> valueOf(z, 1, -2, 3, 11));
        assertRefused(
                "the branches give 1 and 2 results",
                () -> graph.ifElse(x.sum().gt(0), List.of(x), a -> a, a -> List.of(x, x)));
    }

    @Test
    void bfloat16ProductsKeepNumbersThatFit() {
        Variable ones = graph.constant("", NDArray.ones(DataType.FLOAT, 2, 2048));
        graph.setBFloat16Products(true);
        assertHolds(valueOf(x.castTo(DataType.FLOAT).reshape(1, 2).matmul(ones).max(), 1.5, 4), 5.5);
    }

    @Test
    void goesToAGpuOrSaysWhyNot() {
        Variable z = x.mul(graph.variable("w", vector(2, 3)));
        assertRefused("no device -1", () -> graph.toDevice(-1));
        if (Sdops.deviceCount() == 0) {
            assertRefused("CUDA", () -> graph.toDevice(0));
        } else {
            assertEquals(0, graph.toDevice(0).device());
            assertEquals(0, valueOf(z, 1, 2).device());
            assertHolds(valueOf(z, 1, 2).toHost(), 2, 6);
            graph.toHost();
        }
        assertEquals(-1, graph.device());
        assertHolds(valueOf(z, 1, 2), 2, 6);
    }

    @Test
    void buildsRunsDifferentiatesAndTravels(@TempDir Path folder) throws Exception {
        Variable w = graph.variable(ODD_NAME, NDArray.scalar(DataType.DOUBLE, 1));
        graph.setLosses(x.mul(w).square().sum().rename("loss"));
        w.value().addi(2);
        Path file = folder.resolve("a graph.fb");
        graph.save(file);
        for (Graph one : List.of(
                graph, Graph.load(file), Graph.fromBytes(graph.toBytes()), (Graph) NDArrayTest.serialised(graph))) {
            assertEquals(List.of(one.get("loss")), one.losses());
            assertEquals(Variable.Type.VARIABLE, one.get(ODD_NAME).type());
            PreparedGraph prepared = one.prepare(List.of("loss"), List.of(ODD_NAME, "x"));
            IntStream.range(1, 200).parallel().forEach(n -> {
                try (PreparedGraph.Results results = prepared.run(Map.of("x", vector(n, 1)))) {
                    assertHolds(results.outputs().get("loss"), 9 * (n * n + 1));
                    assertHolds(results.gradients().get(ODD_NAME), 6 * (n * n + 1));
                    assertHolds(results.gradients().get("x"), 18 * n, 18);
                }
            });
        }
    }

    @Test
    void takesManyAndLongNames() {
        Variable y = x;
        for (int i = 0; i < 3000; i++) {
            y = y.add(1);
        }
        assertSame(y, graph.get(y.rename("y".repeat(20_000)).name()));
        List<String> all = graph.variables().stream().map(Variable::name).toList();
        assertEquals(6001, all.size());
        assertHolds(
                graph.prepare(all, List.of())
                        .run(Map.of("x", vector(1)))
                        .outputs()
                        .get(y.name()),
                3001);
    }

    @Test
    void refusalsHaveTheNativeMessage(@TempDir Path folder) {
        assertRefused("already has a variable 'x'", () -> graph.constant("x", vector(1)));
        assertRefused("zero character", () -> x.rename("a\0b"));
        assertRefused("no variable 'y'", () -> graph.get("y"));
        assertRefused("another graph", () -> x.add(new Graph().constant("c", vector(1))));
        assertRefused("another graph", () -> new Graph().setLosses(x));
        assertRefused(
                "the placeholder 'x' has no array",
                () -> graph.prepare(List.of("x"), List.of()).run(Map.of()));
        assertRefused("cut or corrupt", () -> Graph.fromBytes(new byte[0]));
        assertRefused("No such file", () -> Graph.load(folder.resolve("absent")));
        assertEquals("x", x.name());
    }

    @Test
    void backwardIsEager() {
        NDArray w = vector(1, 2, 3).requireGradient();
        NDArray c = vector(2, 2);
        NDArray loss = w.slice(0, 1, 2, 1).pow(c).castTo(DataType.FLOAT).sum();
        assertRefused("tracked for gradients", () -> w.addi(1));
        assertRefused("the tape still needs", () -> c.addi(1));
        assertRefused("cannot be recorded", () -> vector(0, 0, 0).addi(w));
        assertRefused("detach() it first", loss::requireGradient);
        assertFalse(w.gt(1).isTracked());
        assertHolds(loss, 13);
        loss.backward();
        w.detach().subi(w.gradient());
        assertHolds(w, 1, -2, -3);
        assertHolds(c.addi(1), 3, 3);
    }

    @Test
    void scalarPowIsAsNd4jHasIt() {
        NDArray array = NDArray.create(new float[] {1, 4});
        Pow inPlace = new Pow(array, 0.5);
        assertEquals(List.of(31, "pow", "Pow"), List.of(inPlace.opNum(), inPlace.opName(), inPlace.onnxName()));
        assertSame(array, inPlace.exec()[0]);
        NDArray given = vector(0, 0);
        new Pow(array, given, 3).exec();
        assertHolds(given, 1, 8);
        assertHolds(new PowDerivative(array, null, 3).exec()[0], 3, 12);
        assertHolds(array, 1, 2);
        assertThrows(IllegalStateException.class, inPlace::outputVariable);

        Pow node = new Pow(x, 3);
        assertHolds(valueOf(node.outputVariable(), 2), 8);
        assertHolds(valueOf(node.doDiff(List.of(graph.constant("", vector(10)))).get(0), 2), 120);
        assertThrows(IllegalStateException.class, node::exec);
    }

    @Test
    void broadcastPowAndItsGradientTakeArraysOrVariables() {
        NDArray bases = NDArray.create(new double[] {0, 1, 2, 3}, 2, 2);
        NDArray exponents = vector(2, 1);
        NDArray g = NDArray.ones(DataType.DOUBLE, 2, 2);
        assertHolds(new org.sdops.ops.custom.Pow(bases, exponents).exec()[0], 0, 1, 4, 3);
        assertArrayEquals(
                new double[] {4 * Math.log(2), 3 * Math.log(3)},
                new PowBp(bases, exponents, g).exec()[1].toDoubleVector(),
                1e-14);
        assertNull(new PowBp(bases, exponents, g, g, null).exec()[1]);
        assertHolds(g, 0, 1, 4, 1);

        org.sdops.ops.custom.Pow node = new org.sdops.ops.custom.Pow(x, graph.constant("", exponents));
        assertHolds(valueOf(node.doDiff(List.of(x)).get(0), 3, 5), 18, 5);
    }
}
