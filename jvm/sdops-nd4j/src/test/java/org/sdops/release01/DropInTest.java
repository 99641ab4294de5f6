package org.sdops.release01;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastAddOp;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarAdd;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.PowPairwise;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.nd4j.SdopsExecutioner;

/** An ND4J program that runs on release 0.1. It is never edited: if it fails, the library is wrong. */
class DropInTest {
    private static INDArray matrix() {
        return Nd4j.createFromArray(new double[][] {{1, 2}, {3, 4}});
    }

    private static INDArray row() {
        return Nd4j.createFromArray(2.0, 3.0);
    }

    private static void assertRunsOnSdops(Supplier<INDArray> call, double... expected) {
        long before = SdopsExecutioner.calls();
        INDArray result = call.get();
        assertTrue(SdopsExecutioner.calls() > before);
        assertArrayEquals(expected, result.castTo(DataType.DOUBLE).reshape(-1).toDoubleVector());
    }

    @Test
    void takesAProgramsCalls() {
        INDArray x = matrix();
        INDArray y = row();
        assertEquals(
                "org.sdops.nd4j.SdopsExecutioner",
                Nd4j.getExecutioner().getClass().getName());
        assertRunsOnSdops(() -> x.mul(y), 2, 6, 6, 12);
        assertRunsOnSdops(() -> x.rsub(1), 0, -1, -2, -3);
        assertRunsOnSdops(() -> x.gt(2), 0, 0, 1, 1);
    }

    @Test
    void runsEachKindOfOp() {
        SdopsExecutioner executioner = new SdopsExecutioner();
        INDArray x = matrix();
        INDArray y = row();
        INDArray z = matrix();
        assertRunsOnSdops(() -> executioner.exec(new ScalarAdd(x, null, z, 1), null), 2, 3, 4, 5);
        assertRunsOnSdops(() -> executioner.exec(new PowPairwise(x, x, z), null), 1, 4, 27, 256);
        assertRunsOnSdops(() -> executioner.exec(new BroadcastAddOp(x, y, z, 0), null), 3, 4, 6, 7);

        CustomOp multiply = DynamicCustomOp.builder("multiply").build();
        OpContext context = executioner.buildContext();
        context.setInputArrays(x, y);
        context.setOutputArrays(z);
        assertRunsOnSdops(() -> executioner.exec(multiply, context)[0], 2, 6, 6, 12);
    }

    @Test
    void canBeTurnedOff() {
        INDArray x = row();
        long before = SdopsExecutioner.calls();
        SdopsExecutioner.setEnabled(false);
        try {
            assertArrayEquals(new double[] {4, 9}, x.mul(x).toDoubleVector());
            assertEquals(before, SdopsExecutioner.calls());
        } finally {
            SdopsExecutioner.setEnabled(true);
        }
        assertRunsOnSdops(() -> x.mul(x), 4, 9);
    }
}
