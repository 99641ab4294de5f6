package org.sdops.nd4j.internal;

import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;

/** Turns ND4J's numbered ops into calls, in the forms of ops/nd4j/LegacyCalls.h. The last array is the output. */
public final class LegacyCalls {
    /** The number of ND4J's Axpy op. */
    private static final int AXPY = 10;

    private static final double[] NO_T = {};
    private static final long[] NO_I = {};
    private static final boolean[] NO_B = {};
    private static final int[] NO_D = {};

    private LegacyCalls() {}

    /** Adds alpha times x to y. */
    public static Call axpy(double alpha, INDArray x, INDArray y) {
        return new Call(
                "axpy", Family.PAIRWISE, AXPY, new INDArray[] {x, y, y}, 2, new double[] {alpha}, NO_I, NO_B, NO_D);
    }

    public static Call of(Family family, Op op, INDArray... arrays) {
        return along(NO_D, family, op, arrays);
    }

    public static Call along(int[] dimensions, Family family, Op op, INDArray... arrays) {
        Object[] extra = op.extraArgs();
        double[] t = extra == null ? NO_T : new double[extra.length];
        for (int k = 0; k < t.length; k++) {
            t[k] = extra[k] instanceof Number number ? number.doubleValue() : 0;
        }
        long[] i = dimensions.length == 0 ? NO_I : ArrayUtil.toLongArray(dimensions);
        boolean[] b = op instanceof Variance variance ? new boolean[] {variance.isBiasCorrected()} : NO_B;
        return new Call(op.opName(), family, op.opNum(), arrays, arrays.length - 1, t, i, b, NO_D);
    }
}
