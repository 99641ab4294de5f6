package org.sdops.nd4j.backend;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Stabilize;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.nd4j.internal.Call;
import org.sdops.nd4j.internal.Family;

/** Where ND4J's Java classes pass or expect something other than sdops's op of the same name takes or gives. */
final class Adaptations {
    private static final Set<String> ALWAYS_IN_C_ORDER = Set.of(
            "batch_to_space",
            "batch_to_space_nd",
            "col2im",
            "confusion_matrix",
            "depth_to_space",
            "dilation2d",
            "dot_product_attention",
            "im2col",
            "image_resize",
            "lstmBlock",
            "lstmBlockCell",
            "moments",
            "multi_head_dot_product_attention",
            "onehot",
            "random_crop",
            "reshape",
            "slice",
            "space_to_batch",
            "space_to_batch_nd",
            "space_to_depth",
            "strided_slice",
            "tensordot",
            "tensormmul");
    private static final Set<String> ALWAYS_IN_F_ORDER = Set.of("batched_gemm", "relu_layer", "xw_plus_b");

    private Adaptations() {}

    /** The order that ND4J gives an output, which a program sees in its data(). Mostly that is the first input's. */
    static char orderOfOutput(Call call, char inferred) {
        if (ALWAYS_IN_F_ORDER.contains(call.name()) || call.name().equals("create") && call.i()[0] == 'f') {
            return 'f';
        }
        if (ALWAYS_IN_C_ORDER.contains(call.name()) || !anyIsFortran(call.arrays(), call.inputCount())) {
            return 'c';
        }
        return call.name().equals("matmul") || !call.name().endsWith("_bp") && anyIsFortran(call.arrays(), 1)
                ? 'f'
                : inferred;
    }

    private static boolean anyIsFortran(INDArray[] arrays, int count) {
        for (int k = 0; k < count; k++) {
            if (arrays[k].rank() > 1 && arrays[k].ordering() == 'f') {
                return true;
            }
        }
        return false;
    }

    static Call of(Call call) {
        if (call.inputCount() == 0) {
            return call.name().equals("range") && call.t().length == 0
                    ? withType(call, narrowestTypeOf(call.i()))
                    : call;
        }
        INDArray x = call.arrays()[0];
        return switch (call.name()) {
            // ND4J scales the second input, and sdops the first.
            case "axpy" -> withFirstTwoSwapped(call);
            // As in TensorFlow, the axis may come first.
            case "split" -> x.rank() == 0 ? withFirstTwoSwapped(call) : call;
            case "matmul" -> x.isZ() ? withType(call, x.dataType()) : call;
            // Beside an extent of 0, a -1 stands for what the other extents leave.
            case "reshape" -> x.isEmpty() ? call.withB(false, true) : call;
            // SameDiff lists the axes of a running sum's gradient once for each axis.
            case "cumsum", "cumprod" -> withDistinctAxes(call);
            case "cumsum_bp", "cumprod_bp" -> withWholeGradient(withDistinctAxes(call));
            case "prelu" -> sharingSlopes(call);
            case "prelu_bp" -> sharingSlopes(withWholeGradient(call));
            default -> call.name().endsWith("_bp") ? withWholeGradient(call) : call;
        };
    }

    static Call of(Call call, Op op) {
        INDArray[] arrays = call.arrays();
        // ND4J has already cut the number to the array's type.
        if (call.family() == Family.SCALAR && !arrays[0].isR() && !arrays[1].isR() && arrays[2].isR()) {
            throw new IllegalArgumentException("The op " + call.name() + " cannot take a float with an array of "
                    + arrays[0].dataType() + ". Cast the array first");
        }
        if (!(op instanceof Stabilize)) {
            return call;
        }
        try {
            // ND4J's Stabilize keeps its factor to itself.
            return call.withT((Double) FieldUtils.readField(op, "k", true));
        } catch (IllegalAccessException refusal) {
            throw new IllegalStateException(refusal);
        }
    }

    private static DataType narrowestTypeOf(long[] numbers) {
        return LongStream.of(numbers).allMatch(number -> number == (int) number) ? DataType.INT32 : DataType.INT64;
    }

    private static Call withType(Call call, DataType usual) {
        return call.d().length > 0 ? call : call.withD(usual.toInt());
    }

    private static Call withFirstTwoSwapped(Call call) {
        INDArray[] arrays = call.arrays().clone();
        ArrayUtils.swap(arrays, 0, Math.min(1, call.inputCount() - 1));
        return call.withArrays(arrays, call.inputCount());
    }

    /** The axes follow two other I arguments. */
    private static Call withDistinctAxes(Call call) {
        long[] integers = LongStream.concat(
                        LongStream.of(call.i()).limit(2),
                        LongStream.of(call.i()).skip(2).distinct())
                .toArray();
        return call.withI(integers);
    }

    /** The I arguments are axes along which the slopes are shared. */
    private static Call sharingSlopes(Call call) {
        return call.named("shared_" + call.name());
    }

    /** Where a graph's loss is no scalar, SameDiff still starts its gradient from a scalar 1. */
    private static Call withWholeGradient(Call call) {
        int last = call.inputCount() - 1;
        while (last > 0 && !call.arrays()[last].isR()) {
            last--;
        }
        INDArray gradient = call.arrays()[last];
        String forward = call.name().substring(0, call.name().length() - "_bp".length());
        if (last == 0 || gradient.rank() > 0 || gradient.isEmpty() || !Ops.has(forward)) {
            return call;
        }
        INDArray[] inputs = ArrayUtils.remove(Arrays.copyOf(call.arrays(), call.inputCount()), last);
        long[] shape = Calls.outputShapes(call.named(forward).withArrays(inputs, inputs.length))
                .get(0)
                .getShape();
        INDArray[] arrays = call.arrays().clone();
        arrays[last] = shape.length == 0
                ? gradient
                : Nd4j.create(gradient.dataType(), shape).assign(gradient.getDouble(0));
        return call.withArrays(arrays, call.inputCount());
    }
}
