package org.sdops.release01;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.release01.Checks.assertHolds;
import static org.sdops.release01.Checks.evaluate;
import static org.sdops.release01.Checks.matrix;
import static org.sdops.release01.Checks.vector;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.sdops.Arguments;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Ops;
import org.sdops.Variable;
import org.sdops.ops.Op;
import org.sdops.ops.custom.Pow;
import org.sdops.ops.custom.PowBp;
import org.sdops.ops.scalar.PowDerivative;
import org.sdops.ops.scalar.ScalarOp;

/** Ops by name, and as objects. */
class OpsTest {
    private static final String NAMES = """
            abs abs_bp add add_bp assign assign_bp boolean_and boolean_or boolean_xor cast Cast cast_bp copy Div
            divide divide_bp divide_no_nan divide_no_nan_bp equal equals exp exp_bp expm1 expm1_bp floordiv
            floordiv_bp floormod floormod_bp greater greater_equal identity identity_bp igamma igamma_bp igammac
            igammac_bp less less_equal log log1p log1p_bp log_bp maximum maximum_bp meshgrid minimum minimum_bp mod
            mod_bp Mul multiply multiply_bp neg neg_bp not_equals percentile Pow Pow_bp PowDerivative RDiv realdiv
            RealDiv realdiv_bp reduce_mean reduce_mean_bp reduce_sum reduce_sum_bp reversedivide reversedivide_bp
            reversemod reversemod_bp reversesubtract reversesubtract_bp RSub select select_bp set sigmoid sigmoid_bp
            sqrt sqrt_bp square square_bp squareddifference squaredsubtract squaredsubtract_bp Sub sub subtract
            subtract_bp tf_atan2 tf_atan2_bp truncatediv truncatediv_bp
            """;

    private static final double LN2 = 0.6931471805599453;

    /** A program's own op object. */
    private static final class Twice extends Op {
        private NDArray x;

        Twice(NDArray x) {
            this.x = x;
        }

        Twice(Variable x) {
            super(List.of(x), List.of(x.mul(2)));
        }

        @Override
        public String opName() {
            return "twice";
        }

        @Override
        protected NDArray[] run() {
            return new NDArray[] {x.mul(2)};
        }
    }

    @Test
    void keepsEveryName() {
        Set<String> names = Ops.names();
        for (String name : NAMES.strip().split("\\s+")) {
            assertTrue(names.contains(name), name);
        }
    }

    @Test
    void runsByName() {
        assertHolds(Ops.exec("RSub", vector(1, 2), vector(5))[0], 4, 3);
        assertHolds(Ops.exec("meshgrid", vector(1, 2), vector(3, 4))[1], 3, 3, 4, 4);
        assertHolds(Ops.exec("percentile", Arguments.NONE.withT(100).withI(1), matrix())[0], 3, 6);

        Arguments onlyDy = Arguments.NONE.withB(false, true);
        NDArray[] inputs = {matrix(), vector(1, 1, 1), matrix()};
        NDArray[] gradients = Ops.exec("multiply_bp", onlyDy, inputs);
        assertNull(gradients[0]);
        assertHolds(gradients[1], 17, 29, 45);
        Ops.exec("subtract_bp", onlyDy, inputs, null, gradients[1]);
        assertHolds(gradients[1], -5, -7, -9);
    }

    @Test
    void runsCustomOpObjects() {
        NDArray x = vector(2);
        NDArray y = vector(3);
        NDArray z = vector(0);
        Pow pow = new Pow(x, y);
        assertEquals(List.of("Pow", "Pow"), List.of(pow.opName(), pow.onnxName()));
        assertHolds(pow.exec()[0], 8);
        assertSame(z, new Pow(y, x, z).exec()[0]);
        assertHolds(z, 9);

        PowBp gradients = new PowBp(x, y, vector(2));
        assertEquals("Pow_bp", gradients.opName());
        assertHolds(gradients.exec()[1], 16 * LN2);
        new PowBp(x, y, vector(2), z, null).exec();
        assertHolds(z, 24);

        Op own = new Twice(x);
        assertEquals("twice", own.opName());
        assertHolds(own.exec()[0], 4);
    }

    @Test
    void runsScalarOpObjects() {
        NDArray x = vector(2);
        org.sdops.ops.scalar.Pow pow = new org.sdops.ops.scalar.Pow(x, 3);
        PowDerivative slope = new PowDerivative(x, 2);
        ScalarOp either = pow;
        assertEquals(List.of(31, 3.0), List.of(either.opNum(), either.scalar()));
        assertEquals(List.of(31, "pow", "Pow"), List.of(pow.opNum(), pow.opName(), pow.onnxName()));
        assertEquals(List.of(32, "_powderivative"), List.of(slope.opNum(), slope.opName()));
        pow.exec();
        assertHolds(x, 8);
        slope.exec();
        assertHolds(x, 16);
        assertHolds(new org.sdops.ops.scalar.Pow(x, null, 0.5).exec()[0], 4);
        assertHolds(new PowDerivative(x, vector(0), 3).exec()[0], 768);
    }

    @Test
    void addsOpObjectsToAGraph() {
        try (Graph graph = new Graph()) {
            Variable x = graph.variable("x", vector(2));
            Variable y = graph.variable("y", vector(3));
            Pow pow = new Pow(x, y);
            assertEquals(List.of(x, y), pow.args());
            assertHolds(evaluate(pow.outputVariable()), 8);
            assertHolds(evaluate(pow.doDiff(List.of(x)).get(1)), 16 * LN2);
            assertHolds(evaluate(new PowBp(x, y, x).outputVariables().get(0)), 24);
            assertHolds(
                    evaluate(new org.sdops.ops.scalar.Pow(x, 3)
                            .doDiff(List.of(y))
                            .get(0)),
                    36);
            assertHolds(evaluate(new PowDerivative(x, 3).outputVariable()), 12);
            assertHolds(evaluate(new Twice(y).outputVariable()), 6);
        }
    }
}
