package org.sdops.nd4j;

import java.util.concurrent.atomic.LongAdder;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Runs ND4J's broadcastable ops on sdops, in ND4J's own memory. Start the JVM with
 * {@code -Dopexec=org.sdops.nd4j.SdopsExecutioner}.
 *
 * <p>ND4J still chooses the outputs' shapes and types. A call that sdops refuses has written nothing, so it goes on to
 * ND4J like every other op.
 */
public final class SdopsExecutioner extends NativeOpExecutioner {
    private static final LongAdder CALLS = new LongAdder();
    private static volatile boolean enabled = true;

    /** The calls that sdops has run so far. */
    public static long calls() {
        return CALLS.sum();
    }

    /** While it is off, every call goes to ND4J. */
    public static void setEnabled(boolean on) {
        enabled = on;
    }

    @Override
    public INDArray[] exec(CustomOp op, OpContext context) {
        if (enabled && CustomCalls.covers(op.opName())) {
            long start = profilingConfigurableHookIn(op, context);
            if (CustomCalls.run(op, context)) {
                CALLS.increment();
                profilingConfigurableHookOut(op, context, start);
                return context.getOutputArrays().toArray(new INDArray[0]);
            }
        }
        return super.exec(op, context);
    }

    @Override
    public INDArray exec(ScalarOp op, OpContext context) {
        LegacyCalls family = op.getOpType() == Op.Type.SCALAR_BOOL ? LegacyCalls.SCALAR_BOOL : LegacyCalls.SCALAR;
        // Dimensions ask for a scalar for each slice.
        if (!covers(family, op) || op.dimensions() != null) {
            return super.exec(op, context);
        }
        if (getZ(op, context) == null) {
            INDArray x = getX(op, context);
            setZ(
                    family == LegacyCalls.SCALAR ? x.ulike() : Nd4j.createUninitialized(DataType.BOOL, x.shape()),
                    op,
                    context);
        }
        return run(family, op, context, op.scalar(), null) ? getZ(op, context) : super.exec(op, context);
    }

    /** The overload for pairwise ops is private, so they are caught here. */
    @Override
    public INDArray exec(Op op, OpContext context) {
        if (!(op instanceof TransformOp transform) || op instanceof ScalarOp || getY(op, context) == null) {
            return super.exec(op, context);
        }
        LegacyCalls family = switch (transform.getOpType()) {
            case TRANSFORM_ANY, TRANSFORM_FLOAT, TRANSFORM_SAME, TRANSFORM_STRICT -> LegacyCalls.PAIRWISE;
            case PAIRWISE_BOOL -> LegacyCalls.PAIRWISE_BOOL;
            default -> null;
        };
        if (!covers(family, op)) {
            return super.exec(op, context);
        }
        if (getZ(op, context) == null) {
            setZ(Nd4j.create(transform.resultType(), getX(op, context).shape()), op, context);
        }
        transform.validateDataTypes(context, isExperimentalMode());
        return run(family, op, context, getY(op, context), null) ? op.z() : super.exec(op, context);
    }

    @Override
    public INDArray exec(BroadcastOp op, OpContext context) {
        LegacyCalls family =
                op.getOpType() == Op.Type.BROADCAST_BOOL ? LegacyCalls.BROADCAST_BOOL : LegacyCalls.BROADCAST;
        if (!covers(family, op)) {
            return super.exec(op, context);
        }
        op.validateDataTypes(isExperimentalMode());
        return run(family, op, context, getY(op, context), op.dimensions())
                ? getZ(op, context)
                : super.exec(op, context);
    }

    private static boolean covers(LegacyCalls family, Op op) {
        return enabled && family != null && family.covers(op.opNum());
    }

    private boolean run(LegacyCalls family, Op op, OpContext context, INDArray y, INDArray axes) {
        long start = profilingConfigurableHookIn(op);
        if (!family.run(op, getX(op, context), y, getZ(op, context), axes)) {
            return false;
        }
        CALLS.increment();
        // ND4J does not check a broadcast op's result.
        if (!(op instanceof BroadcastOp)) {
            profilingConfigurableHookOut(op, context, start);
        }
        return true;
    }
}
