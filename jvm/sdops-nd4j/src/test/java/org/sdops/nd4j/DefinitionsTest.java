package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.sdops.nd4j.ExecutionerTest.valuesOf;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.special.Gamma;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** The ops that stock ND4J gets wrong or lacks, as docs/from-libnd4j.md has it, each beside its definition in Java. */
class DefinitionsTest {
    /** No quotient of these is near a whole number, where a remainder jumps. */
    private static final double[] X = {0.4, 7.3, 2.6, 5.2, 1.1, 3.7};

    private static final double[] Y = {1.7, 2.1, 0.75, 3.3, 4.2, 1.45};
    private static final double[] G = {1, -2, 0.5, 3, -1.5, 0.25};

    private static final Map<String, DoubleBinaryOperator> ARITHMETIC = Map.of(
            "truncatediv", (x, y) -> (long) (x / y),
            "floormod", DefinitionsTest::floorMod,
            "mod", DefinitionsTest::floorMod,
            "reversemod", (x, y) -> floorMod(y, x),
            "divide_no_nan", (x, y) -> x / y,
            "tf_atan2", Math::atan2,
            "PowDerivative", (x, y) -> y * Math.pow(x, y - 1),
            "igamma", Gamma::regularizedGammaP,
            "igammac", Gamma::regularizedGammaQ);

    private static final Map<String, boolean[]> TRUTH_TABLES = Map.of(
            "boolean_and", new boolean[] {false, false, false, true},
            "boolean_or", new boolean[] {false, true, true, true},
            "boolean_xor", new boolean[] {false, true, true, false});

    /** The ops that this class tests. */
    static Set<String> names() {
        Set<String> names = new HashSet<>(arithmetic());
        withGradients().forEach(name -> names.add(name + "_bp"));
        names.addAll(logic());
        names.add("percentile");
        return names;
    }

    static Set<String> arithmetic() {
        return ARITHMETIC.keySet();
    }

    static Stream<String> withGradients() {
        return arithmetic().stream().filter(name -> !"PowDerivative".equals(name));
    }

    static Set<String> logic() {
        return TRUTH_TABLES.keySet();
    }

    private static double floorMod(double x, double y) {
        return x - y * Math.floor(x / y);
    }

    private static INDArray[] onSdops(DynamicCustomOp op) {
        return Trial.withCallsOnSdops(1, op.opName(), () -> Nd4j.exec(op));
    }

    private static INDArray[] onSdops(String name, INDArray[] inputs, INDArray... outputs) {
        return onSdops(new DynamicCustomOp(name, inputs, outputs));
    }

    private static INDArray[] arrays(double[]... values) {
        return IntStream.range(0, values.length)
                .mapToObj(k -> Nd4j.createFromArray(values[k]))
                .toArray(INDArray[]::new);
    }

    private static double[] ofEachPair(DoubleBinaryOperator function) {
        return IntStream.range(0, X.length)
                .mapToDouble(k -> function.applyAsDouble(X[k], Y[k]))
                .toArray();
    }

    /** G times the central differences along (dx, dy), one of which is 0. */
    private static double[] gradients(DoubleBinaryOperator f, double dx, double dy) {
        double[] slopes = ofEachPair(
                (x, y) -> (f.applyAsDouble(x + dx, y + dy) - f.applyAsDouble(x - dx, y - dy)) / (2 * (dx + dy)));
        return IntStream.range(0, X.length).mapToDouble(k -> G[k] * slopes[k]).toArray();
    }

    @ParameterizedTest
    @MethodSource("arithmetic")
    void valuesFollowTheDefinition(String op) {
        INDArray result = onSdops(op, arrays(X, Y), arrays(G))[0];
        assertArrayEquals(ofEachPair(ARITHMETIC.get(op)), valuesOf(result), 1e-12);
    }

    @ParameterizedTest
    @MethodSource("withGradients")
    void gradientsFollowItsDifferences(String op) {
        INDArray[] results = onSdops(op + "_bp", arrays(X, Y, G), arrays(G, G));
        assertArrayEquals(gradients(ARITHMETIC.get(op), 1e-5, 0), valuesOf(results[0]), 1e-6);
        assertArrayEquals(gradients(ARITHMETIC.get(op), 0, 1e-5), valuesOf(results[1]), 1e-6);
    }

    @ParameterizedTest
    @MethodSource("logic")
    void logicFollowsItsTruthTable(String op) {
        // As integers, 0.5 would be false.
        INDArray[] inputs = arrays(new double[] {0, 0, 0.5, 2}, new double[] {0, -0.5, 0, 1});
        INDArray result = onSdops(op, inputs, Nd4j.create(DataType.BOOL, 4))[0];
        assertArrayEquals(valuesOf(Nd4j.createFromArray(TRUTH_TABLES.get(op))), valuesOf(result));
    }

    @Test
    void aPercentileIsTheLowerOrTheHigherElement() {
        INDArray rows = Nd4j.createFromArray(new double[][] {{40, 10, 30, 20}, {-1, -4, -2, -3}});
        double[][] expected = {{20, -3}, {30, -2}};
        for (int interpolation = 0; interpolation < expected.length; interpolation++) {
            DynamicCustomOp op = new DynamicCustomOp("percentile", new INDArray[] {rows}, arrays(new double[2]));
            op.addTArgument(40, interpolation);
            op.addIArgument(1);
            assertArrayEquals(expected[interpolation], valuesOf(onSdops(op)[0]));
        }
    }
}
