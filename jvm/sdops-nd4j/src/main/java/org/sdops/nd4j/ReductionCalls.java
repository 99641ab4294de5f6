package org.sdops.nd4j;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;

/** ND4J's numbered reductions, under sdops's names. */
final class ReductionCalls {
    private static final Map<Op.Type, Map<Integer, String>> NAMES = new EnumMap<>(Map.of(
            Op.Type.REDUCE_SAME,
            UnaryCalls.numbered("0 reduce_sum, 1 reduce_max, 2 reduce_min, 3 reduce_prod"),
            Op.Type.REDUCE_FLOAT,
            UnaryCalls.numbered("0 reduce_mean, 2 reduce_norm1, 3 reduce_norm2, 7 reduce_sqnorm"),
            Op.Type.VARIANCE,
            UnaryCalls.numbered("0 reduce_variance, 1 reduce_stdev")));

    private ReductionCalls() {}

    /** Null for an op that is not listed. */
    static String nameOf(ReduceOp op) {
        return NAMES.getOrDefault(op instanceof Variance ? Op.Type.VARIANCE : op.getOpType(), Map.of())
                .get(op.opNum());
    }

    /** `extents` are the result's. Null if sdops does not take these arrays. */
    static Call of(ReduceOp op, INDArray x, int[] axes, INDArray z, long[] extents) {
        View input = View.of(x);
        View output = View.of(z, extents);
        if (input == null || output == null || z.dataType() != x.dataType()) {
            return null;
        }
        NamedCall call = NamedCall.of(nameOf(op), output, input)
                .withI(Arrays.stream(axes).asLongStream().toArray());
        return op instanceof Variance variance
                ? call.withB(op.isKeepDims(), variance.isBiasCorrected())
                : call.withB(op.isKeepDims());
    }
}
