package org.sdops.nd4j;

import java.util.Map;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.ScalarOp;

/** The scalar ops that addRowVector and its kin run along a dimension: each slice of a matrix takes a scalar of y. */
final class VectorCalls {
    private static final Map<Integer, String> NAMES = UnaryCalls.numbered(
            "0 add, 1 subtract, 2 multiply, 3 divide, 4 reversedivide, 5 reversesubtract, 14 assign");

    private VectorCalls() {}

    /** Null if sdops does not take the op or these arrays. */
    static Call of(ScalarOp op, INDArray x, INDArray z) {
        String name = NAMES.get(op.opNum());
        int[] axes = op.dimensions().toIntVector();
        if (name == null || x.rank() != 2 || axes.length != 1 || axes[0] < 0 || axes[0] > 1) {
            return null;
        }
        long[] extents = x.shape().clone();
        extents[axes[0]] = 1;
        View matrix = View.of(x, x.shape());
        View vector = View.of(op.y(), extents);
        View output = View.of(z, x.shape());
        if (matrix == null || vector == null || output == null) {
            return null;
        }
        boolean oneType = vector.type() == x.dataType() && output.type() == x.dataType();
        return oneType ? NamedCall.of(name, output, matrix, vector) : null;
    }
}
