package org.sdops.nd4j;

import java.util.BitSet;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.sdops.internal.NativeDropIn;

/** The families of ops that ND4J names by number, in the order of ops/nd4j/Numbers.h. */
enum Family {
    TRANSFORM_SAME,
    TRANSFORM_STRICT,
    TRANSFORM_FLOAT,
    TRANSFORM_BOOL,
    TRANSFORM_ANY,
    SCALAR,
    SCALAR_BOOL,
    PAIRWISE,
    PAIRWISE_BOOL,
    BROADCAST,
    BROADCAST_BOOL,
    REDUCE_SAME,
    REDUCE_FLOAT,
    REDUCE_BOOL,
    REDUCE_3,
    SUMMARY_STATS;

    /** Above every number that libnd4j has. */
    static final int NUMBERS = 128;

    private final BitSet covered = new BitSet();

    Family() {
        for (int number = 0; number < NUMBERS; number++) {
            covered.set(number, NativeDropIn.dropInTakesNumber(ordinal(), number));
        }
    }

    /** Whether sdops takes any call of the op with this number. */
    boolean covers(int number) {
        return number >= 0 && covered.get(number);
    }

    // Each of these gives the op's family, or null if sdops takes no call of the op.

    static Family of(ScalarOp op) {
        return covering(op, op.getOpType() == Op.Type.SCALAR_BOOL ? SCALAR_BOOL : SCALAR);
    }

    static Family of(BroadcastOp op) {
        return covering(op, op.getOpType() == Op.Type.BROADCAST_BOOL ? BROADCAST_BOOL : BROADCAST);
    }

    /** A transform with a second input is pairwise. */
    static Family of(TransformOp op, boolean hasY) {
        return covering(
                op,
                switch (op.getOpType()) {
                    case TRANSFORM_SAME -> hasY ? PAIRWISE : TRANSFORM_SAME;
                    case TRANSFORM_STRICT -> hasY ? PAIRWISE : TRANSFORM_STRICT;
                    case TRANSFORM_FLOAT -> hasY ? PAIRWISE : TRANSFORM_FLOAT;
                    case TRANSFORM_ANY -> hasY ? PAIRWISE : TRANSFORM_ANY;
                    case TRANSFORM_BOOL -> hasY ? null : TRANSFORM_BOOL;
                    case PAIRWISE_BOOL -> hasY ? PAIRWISE_BOOL : null;
                    default -> null;
                });
    }

    static Family of(ReduceOp op) {
        if (op instanceof Variance) {
            return covering(op, SUMMARY_STATS);
        }
        return covering(
                op,
                switch (op.getOpType()) {
                    case REDUCE_SAME -> REDUCE_SAME;
                    case REDUCE_FLOAT -> REDUCE_FLOAT;
                    case REDUCE_BOOL -> REDUCE_BOOL;
                    case REDUCE3 -> REDUCE_3;
                    default -> null;
                });
    }

    private static Family covering(Op op, Family family) {
        return family != null && family.covers(op.opNum()) ? family : null;
    }
}
