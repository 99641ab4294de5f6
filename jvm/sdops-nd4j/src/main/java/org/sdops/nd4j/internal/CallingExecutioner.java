package org.sdops.nd4j.internal;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceBoolOp;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Makes the outputs of ND4J's ops as ND4J would, and turns the ops into calls. A subclass says which calls sdops takes,
 * and runs them. Any other op goes on to ND4J's own executioner.
 */
public abstract class CallingExecutioner extends NativeOpExecutioner {
    protected CallingExecutioner() {}

    // Each of these three says whether sdops takes any such call. It is asked before an output is made.

    protected abstract boolean takes(String name);

    protected abstract boolean takes(Family family, Op op);

    /** For a reduction of x, and of y unless that is null, to the given shape. */
    protected abstract boolean takesReduction(INDArray x, INDArray y, long[] shape);

    /** Whether sdops takes the call's arrays, and has somewhere to write. */
    protected abstract boolean takes(Call call, Object op);

    /** Returns false, having written nothing, if sdops declines or refuses. The context may be null. */
    protected abstract boolean run(Call call, Object op, OpContext context);

    /** `stock` runs an op that sdops has not run. */
    protected abstract <T> T onNd4j(String name, Supplier<T> stock);

    /** This spares a call ND4J's native context, which costs more than a small op. */
    @Override
    public INDArray[] exec(CustomOp op) {
        if (takes(op.opName()) && provideOutputs(op)) {
            try {
                if (ran(op, null)) {
                    return op.outputArguments().toArray(new INDArray[0]);
                }
            } catch (ND4JOpProfilerException found) {
                throw found;
            } catch (RuntimeException failure) {
                throw new ND4JIllegalStateException(
                        "Op [" + op.opName() + "] execution failed: " + failure.getMessage(), failure);
            }
        }
        return super.exec(op);
    }

    /** False if their shapes cannot be had, for which ND4J will give the reason. */
    private boolean provideOutputs(CustomOp op) {
        if (op.numOutputArguments() > 0 || op.isInplaceCall()) {
            return true;
        }
        List<LongShapeDescriptor> shapes;
        try {
            shapes = calculateOutputShape(op);
        } catch (RuntimeException refusal) {
            return false;
        }
        shapes.forEach(shape -> op.addOutputArgument(Nd4j.create(shape, false)));
        return !shapes.isEmpty();
    }

    @Override
    public INDArray[] exec(CustomOp op, OpContext context) {
        return takes(op.opName()) && ran(op, context)
                ? context.getOutputArrays().toArray(new INDArray[0])
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    @Override
    public INDArray exec(ScalarOp op, OpContext context) {
        return ran(op, context, scalarCall(op, context))
                ? getZ(op, context)
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    private Call scalarCall(ScalarOp op, OpContext context) {
        if (!isReady() || !takes(Family.of(op), op)) {
            return null;
        }
        Family family = Family.of(op);
        INDArray x = getX(op, context);
        if (getZ(op, context) == null) {
            setZ(
                    family == Family.SCALAR_BOOL ? Nd4j.createUninitialized(DataType.BOOL, x.shape()) : x.ulike(),
                    op,
                    context);
        }
        // With dimensions, the op's y has a scalar for each slice. A context has no place for those.
        return op.dimensions() == null
                ? LegacyCalls.of(family, op, x, op.scalar(), getZ(op, context))
                : LegacyCalls.along(op.dimensions().toIntVector(), family, op, op.x(), op.y(), op.z());
    }

    /** The overload for transforms is private, so they are caught here. */
    @Override
    public INDArray exec(Op op, OpContext context) {
        if (!(op instanceof TransformOp transform) || op instanceof ScalarOp) {
            return super.exec(op, context);
        }
        return ran(op, context, transformCall(transform, context))
                ? op.z()
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    private Call transformCall(TransformOp op, OpContext context) {
        checkForCompression(op);
        INDArray x = getX(op, context);
        INDArray y = getY(op, context);
        if (!isReady() || !takes(Family.of(op, y != null), op)) {
            return null;
        }
        Family family = Family.of(op, y != null);
        if (getZ(op, context) == null) {
            DataType type = y != null || context == null ? op.resultType() : op.resultType(context);
            setZ(Nd4j.createUninitialized(type, x.shape()), op, context);
        }
        op.validateDataTypes(context, isExperimentalMode());
        INDArray z = getZ(op, context);
        return y == null ? LegacyCalls.of(family, op, x, z) : LegacyCalls.of(family, op, x, y, z);
    }

    @Override
    public INDArray exec(BroadcastOp op, OpContext context) {
        return ran(op, context, broadcastCall(op, context))
                ? getZ(op, context)
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    private Call broadcastCall(BroadcastOp op, OpContext context) {
        if (!isReady() || !takes(Family.of(op), op) || op.dimensions() == null) {
            return null;
        }
        op.validateDataTypes(isExperimentalMode());
        return LegacyCalls.along(
                op.dimensions().toIntVector(),
                Family.of(op),
                op,
                getX(op, context),
                getY(op, context),
                getZ(op, context));
    }

    @Override
    public INDArray exec(ReduceOp op, OpContext context) {
        return ran(op, context, reductionCall(op, context))
                ? getZ(op, context)
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    /** ND4J's Java code does a reduction over no axes, and finds the truth of an empty array. */
    private Call reductionCall(ReduceOp op, OpContext context) {
        INDArray x = getX(op, context);
        if (!isReady()
                || !takes(Family.of(op), op)
                || x == null
                || op instanceof BaseReduceOp base && base.isEmptyReduce()) {
            return null;
        }
        op.validateDataTypes(context);
        Family family = Family.of(op);
        boolean hasY = family == Family.REDUCE_3 || family == Family.ALL_PAIRS;
        INDArray y = hasY ? getY(op, context) : null;
        int[] axes = Shape.normalizeAxis(
                x.rank(), op.dimensions() == null ? null : op.dimensions().toIntVector());
        long[] shape = family == Family.ALL_PAIRS
                ? new long[] {x.tensorsAlongDimension(axes), y.tensorsAlongDimension(axes)}
                : Shape.reductionShape(x, axes, true, op.isKeepDims());
        boolean isTruthOfNothing = op instanceof BaseReduceBoolOp && x.isEmpty() && Shape.wholeArrayDimension(axes);
        if (isTruthOfNothing || !takesReduction(x, y, shape)) {
            return null;
        }
        INDArray z = getZ(op, context);
        if (z == null || z == x) {
            z = Nd4j.createUninitialized(context == null ? op.resultType() : op.resultType(context), shape);
            setZ(z, op, context);
        } else if (z.length() != ArrayUtil.prodLong(shape) && shape.length > 0 && !x.isEmpty()) {
            throw new ND4JIllegalStateException("The reduction " + op.opName() + " gives the shape "
                    + Arrays.toString(shape) + ", but its target has " + Arrays.toString(z.shape()));
        }
        return hasY ? LegacyCalls.along(axes, family, op, x, y, z) : LegacyCalls.along(axes, family, op, x, z);
    }

    @Override
    public INDArray exec(IndexAccumulation op, OpContext context) {
        return ran(op, context, indexCall(op, context))
                ? getZ(op, context)
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    private Call indexCall(IndexAccumulation op, OpContext context) {
        if (!isReady() || !takes(Family.INDEX_REDUCE, op)) {
            return null;
        }
        INDArray x = getX(op, context);
        int[] axes = Shape.normalizeAxis(x.rank(), op.dimensions().toIntVector());
        if (getZ(op, context) == null || getZ(op, context) == x) {
            setZ(
                    Nd4j.createUninitialized(DataType.INT64, Shape.reductionShape(x, axes, true, op.isKeepDims())),
                    op,
                    context);
        }
        op.validateDataTypes();
        return LegacyCalls.along(axes, Family.INDEX_REDUCE, op, x, getZ(op, context));
    }

    /** Whether the native code is there to be asked. */
    protected abstract boolean isReady();

    private boolean ran(CustomOp op, OpContext context) {
        Call call = CustomCalls.of(op, context);
        if (!takes(call, op)) {
            return false;
        }
        long start = profilingConfigurableHookIn(op, context);
        if (!run(call, op, context)) {
            return false;
        }
        profilingConfigurableHookOut(op, context, start);
        return true;
    }

    private boolean ran(Op op, OpContext context, Call call) {
        if (call == null || !takes(call, op)) {
            return false;
        }
        long start = profilingConfigurableHookIn(op);
        if (!run(call, op, context)) {
            return false;
        }
        // ND4J checks the results of these alone.
        if (op instanceof TransformOp
                || op instanceof IndexAccumulation
                || op instanceof ScalarOp scalar && scalar.dimensions() == null) {
            profilingConfigurableHookOut(op, context, start);
        }
        return true;
    }
}
