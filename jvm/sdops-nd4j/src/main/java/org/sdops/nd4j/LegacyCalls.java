package org.sdops.nd4j;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.shape.Shape;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;

/** The families of ops that ND4J names by number. */
enum LegacyCalls {
    SCALAR,
    SCALAR_BOOL,
    PAIRWISE,
    PAIRWISE_BOOL,
    BROADCAST,
    BROADCAST_BOOL;

    /** Above every number that libnd4j has. */
    private static final int NUMBERS = 128;

    private static final long[] EMPTY_FLOATS = {0, 8200, 1, 'c'};

    /** An array as the C API takes it. */
    private record Array(long buffer, long shape) {
        static final Array NONE = new Array(0, 0);

        static Array of(Frame frame, View view) {
            if (view == null) {
                return NONE;
            }
            long buffer = view.array().isEmpty()
                    ? 0
                    : Native.dbCreateExternalDataBuffer(
                            view.reach(), view.type().toInt(), view.address(), 0);
            return new Array(buffer == 0 ? 0 : frame.own(buffer, Native::deleteDataBuffer), frame.of(view.shapeInfo()));
        }
    }

    private final BitSet covered = new BitSet();

    static {
        // A number is refused even for empty arrays, on which any other does nothing.
        try (Frame frame = new Frame()) {
            Array empty = new Array(0, frame.of(EMPTY_FLOATS));
            for (LegacyCalls family : values()) {
                for (int number = 0; number < NUMBERS; number++) {
                    family.covered.set(number, family.call(number, empty, empty, empty, empty, 0));
                }
            }
        }
    }

    boolean covers(int number) {
        return number >= 0 && covered.get(number);
    }

    /** The family of a transform with two inputs, or null. */
    static LegacyCalls pairwise(Op.Type type) {
        return switch (type) {
            case TRANSFORM_ANY, TRANSFORM_FLOAT, TRANSFORM_SAME, TRANSFORM_STRICT -> PAIRWISE;
            case PAIRWISE_BOOL -> PAIRWISE_BOOL;
            default -> null;
        };
    }

    /** Null if sdops does not take the op or these arrays. */
    Call of(Op op, INDArray x, INDArray y, INDArray z, INDArray axes) {
        View[] views = {View.of(x), View.of(y), View.of(z), View.of(axes)};
        if (!covers(op.opNum()) || views[0] == null || views[1] == null || views[2] == null) {
            return null;
        }
        // ND4J may have cut y to x's type by now, and relies on its native code to refuse mixed types.
        boolean givesTruth = this == SCALAR_BOOL || this == PAIRWISE_BOOL || this == BROADCAST_BOOL;
        if (y.dataType() != x.dataType() || z.dataType() != (givesTruth ? DataType.BOOL : x.dataType())) {
            return null;
        }
        if (axes != null && broadcastsOtherwise(x, y, axes)) {
            return null;
        }
        boolean takesFalseValue = this == PAIRWISE_BOOL && op.extraArgs() != null;
        return () -> run(op.opNum(), views, takesFalseValue ? op.extraArgsDataBuff(x.dataType()) : null);
    }

    /** At equal ranks ND4J ignores the axes. Returns whether the shapes alone broadcast, and along other axes. */
    private static boolean broadcastsOtherwise(INDArray x, INDArray y, INDArray axes) {
        if (x.rank() != y.rank() || !Shape.areShapesBroadcastable(x.shape(), y.shape())) {
            return false;
        }
        BitSet named = new BitSet();
        Arrays.stream(axes.toIntVector()).forEach(axis -> named.set(Math.floorMod(axis, Math.max(1, x.rank()))));
        return IntStream.range(0, x.rank()).anyMatch(axis -> !named.get(axis) && x.size(axis) > 1 && y.size(axis) > 1);
    }

    private boolean run(int number, View[] views, DataBuffer falseValue) {
        try (Frame frame = new Frame()) {
            return call(
                    number,
                    Array.of(frame, views[0]),
                    Array.of(frame, views[1]),
                    Array.of(frame, views[2]),
                    Array.of(frame, views[3]),
                    falseValue == null ? 0 : falseValue.addressPointer().address());
        } finally {
            Reference.reachabilityFence(views);
            Reference.reachabilityFence(falseValue);
        }
    }

    private boolean call(int number, Array x, Array y, Array z, Array axes, long parameters) {
        Native.lastErrorMessage();
        switch (this) {
            case SCALAR ->
                Native.execScalar(
                        0, number, x.buffer, x.shape, 0, z.buffer, z.shape, 0, y.buffer, y.shape, 0, parameters);
            case SCALAR_BOOL ->
                Native.execScalarBool(
                        0, number, x.buffer, x.shape, 0, z.buffer, z.shape, 0, y.buffer, y.shape, 0, parameters);
            case PAIRWISE ->
                Native.execPairwiseTransform(
                        0, number, x.buffer, x.shape, 0, y.buffer, y.shape, 0, z.buffer, z.shape, 0, parameters);
            case PAIRWISE_BOOL ->
                Native.execPairwiseTransformBool(
                        0, number, x.buffer, x.shape, 0, y.buffer, y.shape, 0, z.buffer, z.shape, 0, parameters);
            case BROADCAST ->
                Native.execBroadcast(
                        0,
                        number,
                        x.buffer,
                        x.shape,
                        0,
                        y.buffer,
                        y.shape,
                        0,
                        z.buffer,
                        z.shape,
                        0,
                        axes.buffer,
                        axes.shape,
                        0);
            default ->
                Native.execBroadcastBool(
                        0,
                        number,
                        x.buffer,
                        x.shape,
                        0,
                        y.buffer,
                        y.shape,
                        0,
                        z.buffer,
                        z.shape,
                        0,
                        parameters,
                        axes.buffer,
                        axes.shape,
                        0);
        }
        return Native.lastErrorCode() == 0;
    }
}
