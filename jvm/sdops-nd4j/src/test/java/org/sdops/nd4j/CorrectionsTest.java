package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.sdops.nd4j.ExecutionerTest.onStock;
import static org.sdops.nd4j.ExecutionerTest.valuesOf;

import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastAddOp;
import org.nd4j.linalg.api.ops.impl.transforms.strict.PreciseGELU;
import org.nd4j.linalg.api.ops.impl.transforms.strict.PreciseGELUDerivative;
import org.nd4j.linalg.api.ops.impl.updaters.AdamUpdater;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Calls that stock ND4J gets wrong, each beside a form of it that it gets right. */
class CorrectionsTest {
    private static INDArray positive(long... shape) {
        long length = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        return onStock(() -> Transforms.sin(Nd4j.arange(length).castTo(DataType.DOUBLE))
                .addi(2)
                .reshape(shape));
    }

    private static void assertMatches(Supplier<INDArray> stock, INDArray ours) {
        assertArrayEquals(valuesOf(onStock(stock)), valuesOf(ours), 1e-6);
    }

    @Test
    void aSumFillsARowVector() {
        INDArray x = positive(3, 4, 5);
        assertMatches(() -> x.sum(0, 2), x.sum(Nd4j.create(DataType.DOUBLE, 1, 4), 0, 2));
    }

    @Test
    void positionsFillAStridedOutput() {
        INDArray x = positive(3, 5);
        INDArray row = Nd4j.create(DataType.INT64, new long[] {2, 5}, 'f').getRow(1, true);
        Nd4j.exec(DynamicCustomOp.builder("argmax")
                .addInputs(x)
                .addOutputs(row)
                .addIntegerArguments(0)
                .addBooleanArguments(true)
                .build());
        assertMatches(() -> x.argMax(0), row);
    }

    @Test
    void aColumnIsBroadcastAlongTheAxisThatItFits() {
        INDArray x = positive(5, 3);
        INDArray column = positive(3, 1);
        assertMatches(() -> x.add(column.transpose()), Nd4j.exec(new BroadcastAddOp(x, column, x.like(), 1)));
    }

    private static INDArray[] run(String op, INDArray... inputs) {
        return Nd4j.exec(DynamicCustomOp.builder(op).addInputs(inputs).build());
    }

    @Test
    void aGrusGradientsAreTheSlopesOfStocksGru() {
        INDArray[] inputs = Stream.of(positive(4, 2, 3), positive(2, 5), positive(3, 15), positive(5, 15), positive(15))
                .map(array -> array.sub(2))
                .toArray(INDArray[]::new);
        INDArray upstream = positive(4, 2, 5);
        INDArray[] gradients = Trial.withCallsOnSdops(
                1, "gru_bp", () -> run("gru_bp", inputs[0], inputs[1], inputs[2], inputs[3], inputs[4], upstream));
        for (int i = 0; i < inputs.length; i++) {
            INDArray direction = positive(inputs[i].shape());
            double slope = 0;
            for (double step : new double[] {1e-6, -1e-6}) {
                INDArray[] moved = inputs.clone();
                moved[i] = inputs[i].add(direction.mul(step));
                slope += onStock(() -> run("gru", moved)[0])
                                .mul(upstream)
                                .sumNumber()
                                .doubleValue()
                        / (2 * step);
            }
            assertEquals(slope, gradients[i].mul(direction).sumNumber().doubleValue(), 1e-6);
        }
    }

    private static INDArray adamStep(char orderOfMean) {
        INDArray g = positive(3, 5);
        return Nd4j.exec(new AdamUpdater(g, g.mul(2), g.rsub(1).dup(orderOfMean), 0.1, 0.9, 0.99, 0.01, 3))[0];
    }

    @Test
    void adamsStatesMayDifferInOrder() {
        assertMatches(() -> adamStep('c'), adamStep('f'));
    }

    @Test
    void preciseGeluHasItsOwnSlope() {
        INDArray x = positive(20).subi(2).muli(3);
        double step = 1e-5;
        assertMatches(
                () -> Nd4j.exec(new PreciseGELU(x.add(step)))
                        .sub(Nd4j.exec(new PreciseGELU(x.sub(step))))
                        .div(2 * step),
                Nd4j.exec(new PreciseGELUDerivative(x, x.ulike())));
    }

    @Test
    void aCallInPlaceNeedsNoOutputs() {
        INDArray x = Nd4j.createFromArray(-7, 7);
        DynamicCustomOp op = new DynamicCustomOp("floordiv", new INDArray[] {x, Nd4j.createFromArray(2, 2)}, null);
        op.setInplaceCall(true);
        Nd4j.exec(op);
        assertArrayEquals(new double[] {-4, 3}, valuesOf(x));
    }

    @Test
    void opsThatNd4jLacksRunIntoGivenOutputs() {
        INDArray x = Nd4j.createFromArray(3.0);
        INDArray y = Nd4j.createFromArray(4.0);
        INDArray[] slopes = {x.like(), y.like()};
        Nd4j.exec(new DynamicCustomOp("tf_atan2_bp", new INDArray[] {x, y, Nd4j.createFromArray(25.0)}, slopes));
        assertArrayEquals(new double[] {4, -3}, valuesOf(Nd4j.concat(0, slopes)), 1e-14);
        Nd4j.exec(new DynamicCustomOp("PowDerivative", new INDArray[] {x, y}, new INDArray[] {x}));
        assertArrayEquals(new double[] {108}, valuesOf(x), 1e-12);
    }

    @Test
    void tailsAreFiniteAndNaNIsNotHidden() {
        assertArrayEquals(new double[] {100}, valuesOf(Transforms.softPlus(Nd4j.createFromArray(100f))));
        INDArray x = Nd4j.createFromArray(1f, Float.NaN, 2f);
        assertArrayEquals(new double[] {Double.NaN}, valuesOf(x.max()));
        assertArrayEquals(new double[] {1}, valuesOf(x.argMax()));
    }
}
