package org.sdops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.Checks.assertHolds;
import static org.sdops.Checks.assertRefused;
import static org.sdops.Checks.vector;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The generated methods, with one case for each kind of item in the op table. */
class MethodsTest {
    private final NDArray matrix = NDArray.create(new double[] {1, 2, 3, 4, 5, 6}, 2, 3);
    private final Graph graph = new Graph();
    private final Variable x = graph.placeholder("x", DataType.DOUBLE, 2, 3);

    private PreparedGraph prepared(Variable output) {
        return graph.prepare(List.of(output.name()), List.of());
    }

    private void assertBothHold(NDArray eager, Variable node, double... values) {
        assertHolds(eager, values);
        assertHolds(prepared(node).run(Map.of("x", matrix)).outputs().get(node.name()), values);
    }

    @Test
    void parametersOfEachTypeReachTheOp() {
        assertBothHold(matrix.clip(1.5, 4.5), x.clip(1.5, 4.5), 1.5, 2, 3, 4, 4.5, 4.5);
        assertBothHold(matrix.cumsum(1, true, true), x.cumsum(1, true, true), 5, 3, 0, 11, 6, 0);
        assertBothHold(matrix.variance(false, true, 0), x.variance(false, true, 0), 4.5, 4.5, 4.5);
        assertBothHold(matrix.permute(1, 0), x.permute(1, 0), 1, 4, 2, 5, 3, 6);
        assertBothHold(
                matrix.sgdUpdate(List.of(), new double[] {0.5}, 0).get(0),
                x.sgdUpdate(List.of(), new double[] {0.5}, 0).get(0),
                0.5,
                1,
                1.5,
                2,
                2.5,
                3);
        assertEquals(DataType.UINT16, x.cast(DataType.UINT16).dataType());
    }

    @Test
    void aParameterThatIsLeftOutHasTheSchemasDefault() {
        assertHolds(vector(0, 0).huberError(vector(0.5, 3)), 0.125, 2.5);
        assertBothHold(matrix.unstack().get(1), x.unstack().get(1), 4, 5, 6);
        assertBothHold(matrix.expandDims().shapeOf(), x.expandDims().shapeOf(), 2, 3, 1);
    }

    @Test
    void aFixedParameterIsAlwaysPassed() {
        NDArray rows = NDArray.create(new double[] {2, -2, 8, 8}, 2, 2);
        assertHolds(rows.rmsNorm(vector(1, 3), 0), 1, -3, 1, 3);
    }

    @Test
    void aProductIsWidenedByTheTypesOfBothFactors() {
        Variable unsigned = x.cast(DataType.UBYTE);
        assertEquals(DataType.UINT64, unsigned.matmul(unsigned.transpose()).dataType());
        assertEquals(
                DataType.LONG,
                unsigned.matmul(x.cast(DataType.BYTE).transpose()).dataType());
    }

    @Test
    void aVariableOfAnotherGraphIsRefused() {
        assertRefused("belongs to another graph", () -> x.add(new Graph().placeholder("y", DataType.DOUBLE)));
    }

    @Test
    void aPlanNamesItsOps() {
        PreparedGraph plan = prepared(x.tanh().exp());
        String text = plan.describePlan(Map.of("x", matrix));
        assertTrue(text.contains("tanh") && text.contains("exp"), text);
        assertRefused("'x'", () -> plan.describePlan(Map.of()));
    }
}
