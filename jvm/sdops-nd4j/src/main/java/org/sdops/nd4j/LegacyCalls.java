package org.sdops.nd4j;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;

/** Turns ND4J's numbered ops into calls, in the forms of ops/nd4j/LegacyCalls.h. The last array is the output. */
final class LegacyCalls {
    private static final double[] NO_T = {};
    private static final long[] NO_I = {};
    private static final boolean[] NO_B = {};
    private static final int[] NO_D = {};

    private LegacyCalls() {}

    static Call of(Family family, int number, double[] extraArguments, INDArray... arrays) {
        return new Call(family, number, arrays, arrays.length - 1, extraArguments, NO_I, NO_B, NO_D);
    }

    static Call of(Family family, Op op, INDArray... arrays) {
        Object[] extra = op.extraArgs();
        double[] t = extra == null ? NO_T : new double[extra.length];
        for (int k = 0; k < t.length; k++) {
            t[k] = extra[k] instanceof Number number ? number.doubleValue() : 0;
        }
        return of(family, op.opNum(), t, arrays);
    }

    static Call along(int[] dimensions, Family family, Op op, INDArray... arrays) {
        long[] i = new long[dimensions.length];
        for (int k = 0; k < i.length; k++) {
            i[k] = dimensions[k];
        }
        boolean[] b = op instanceof Variance variance ? new boolean[] {variance.isBiasCorrected()} : NO_B;
        return new Call(family, op.opNum(), arrays, arrays.length - 1, NO_T, i, b, NO_D);
    }
}
