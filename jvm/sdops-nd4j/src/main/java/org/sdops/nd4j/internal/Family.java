package org.sdops.nd4j.internal;

import java.util.BitSet;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.sdops.internal.NativeNd4j;

/** The families of ops that ND4J names by number, in the order of ops/nd4j/Numbers.h. */
public enum Family {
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
    REDUCE_LONG,
    INDEX_REDUCE,
    SUMMARY_STATS,
    REDUCE_3,
    ALL_PAIRS,
    RANDOM;

    /** Above every number that libnd4j has. */
    public static final int NUMBERS = 128;

    private final BitSet known = new BitSet();
    private final BitSet inDropIn = new BitSet();

    Family() {
        for (int number = 0; number < NUMBERS; number++) {
            known.set(number, NativeNd4j.hasNumber(ordinal(), number));
            inDropIn.set(number, NativeNd4j.dropInTakesNumber(ordinal(), number));
        }
    }

    /** Whether sdops has the op with this number. */
    public boolean has(int number) {
        return number >= 0 && known.get(number);
    }

    /** Whether the drop-in takes any call of the op with this number. */
    public boolean isInDropIn(int number) {
        return number >= 0 && inDropIn.get(number);
    }

    static Family of(ScalarOp op) {
        return op.getOpType() == Op.Type.SCALAR_BOOL ? SCALAR_BOOL : SCALAR;
    }

    static Family of(BroadcastOp op) {
        return op.getOpType() == Op.Type.BROADCAST_BOOL ? BROADCAST_BOOL : BROADCAST;
    }

    /** A transform with a second input is pairwise. */
    static Family of(TransformOp op, boolean hasY) {
        return switch (op.getOpType()) {
            case TRANSFORM_BOOL, PAIRWISE_BOOL -> hasY ? PAIRWISE_BOOL : TRANSFORM_BOOL;
            case TRANSFORM_SAME -> hasY ? PAIRWISE : TRANSFORM_SAME;
            case TRANSFORM_STRICT -> hasY ? PAIRWISE : TRANSFORM_STRICT;
            case TRANSFORM_FLOAT -> hasY ? PAIRWISE : TRANSFORM_FLOAT;
            default -> hasY ? PAIRWISE : TRANSFORM_ANY;
        };
    }

    @SuppressWarnings("deprecation") // ND4J has no other way to tell a reduction of all pairs.
    static Family of(ReduceOp op) {
        if (op instanceof Variance) {
            return SUMMARY_STATS;
        }
        return switch (op.getOpType()) {
            case REDUCE_SAME -> REDUCE_SAME;
            case REDUCE_BOOL -> REDUCE_BOOL;
            case REDUCE_LONG -> REDUCE_LONG;
            case REDUCE3 -> op.isComplexAccumulation() ? ALL_PAIRS : REDUCE_3;
            default -> REDUCE_FLOAT;
        };
    }
}
