package org.sdops.nd4j;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.Sdops;

/**
 * Runs ND4J's ops on sdops, in ND4J's own memory. Start the JVM with {@code -Dopexec=org.sdops.nd4j.SdopsExecutioner}.
 *
 * <p>ND4J still chooses the outputs' shapes and types. The native library decides which calls it takes. One that
 * it declines or refuses has written nothing, so it goes on to ND4J like every other op.
 */
public final class SdopsExecutioner extends NativeOpExecutioner {
    private static final LongAdder CALLS = new LongAdder();
    /** The op that ND4J's profiler has seen and sdops has not run, while ND4J runs it. */
    private static final ThreadLocal<Object> REFUSED = new ThreadLocal<>();

    private static final boolean LOADED = load();

    private static volatile boolean enabled = LOADED;

    private static boolean load() {
        System.Logger log = System.getLogger(SdopsExecutioner.class.getName());
        try {
            log.log(System.Logger.Level.INFO, "ND4J's ops run on sdops. Threads for a call: " + Sdops.threads());
            return true;
        } catch (LinkageError failure) {
            log.log(System.Logger.Level.WARNING, "ND4J runs without sdops. " + failure);
            return false;
        }
    }

    /** The calls that sdops has run so far. */
    public static long calls() {
        return CALLS.sum();
    }

    /** While it is off, every call goes to ND4J. It stays off if the native code did not load. */
    public static void setEnabled(boolean on) {
        enabled = on && LOADED;
    }

    /** This spares a call ND4J's native context, which costs more than a small op. */
    @Override
    public INDArray[] exec(CustomOp op) {
        if (!enabled || !CustomCalls.covers(op.opName()) || !provideOutputs(op)) {
            return super.exec(op);
        }
        try {
            if (ran(op, null, CustomCalls.of(op))) {
                return op.outputArguments().toArray(new INDArray[0]);
            }
        } catch (ND4JOpProfilerException found) {
            throw found;
        } catch (RuntimeException failure) {
            throw new RuntimeException("Op [" + op.opName() + "] execution failed", failure);
        }
        try {
            return super.exec(op);
        } finally {
            REFUSED.remove();
        }
    }

    /** False if their shapes cannot be had, for which ND4J will give the reason. */
    private boolean provideOutputs(CustomOp op) {
        if (op.numOutputArguments() == 0 && !op.isInplaceCall()) {
            List<LongShapeDescriptor> shapes;
            try {
                shapes = calculateOutputShape(op);
            } catch (RuntimeException refusal) {
                return false;
            }
            shapes.forEach(shape -> op.addOutputArgument(Nd4j.create(shape, false)));
        }
        return true;
    }

    @Override
    public INDArray[] exec(CustomOp op, OpContext context) {
        return enabled
                        && CustomCalls.covers(op.opName())
                        && REFUSED.get() != op
                        && ran(op, context, CustomCalls.of(op, context))
                ? context.getOutputArrays().toArray(new INDArray[0])
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    @Override
    public INDArray exec(ScalarOp op, OpContext context) {
        return enabled && ran(op, context, scalarCall(op, context))
                ? getZ(op, context)
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    private Call scalarCall(ScalarOp op, OpContext context) {
        Family family = Family.of(op);
        if (family == null) {
            return null;
        }
        INDArray x = getX(op, context);
        if (getZ(op, context) == null) {
            setZ(
                    family == Family.SCALAR_BOOL ? Nd4j.createUninitialized(DataType.BOOL, x.shape()) : x.ulike(),
                    op,
                    context);
        }
        if (op.dimensions() == null) {
            return LegacyCalls.of(family, op, x, op.scalar(), getZ(op, context));
        }
        // The op's y then has a scalar for each slice. A context has no place for those.
        int[] dimensions = op.dimensions().toIntVector();
        return context != null || dimensions.length == 0
                ? null
                : LegacyCalls.along(dimensions, family, op, x, op.y(), op.z());
    }

    /** The overload for transforms is private, so they are caught here. */
    @Override
    public INDArray exec(Op op, OpContext context) {
        if (!(op instanceof TransformOp transform) || op instanceof ScalarOp) {
            return super.exec(op, context);
        }
        return enabled && ran(op, context, transformCall(transform, context))
                ? op.z()
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    private Call transformCall(TransformOp op, OpContext context) {
        checkForCompression(op);
        INDArray x = getX(op, context);
        INDArray y = getY(op, context);
        Family family = Family.of(op, y != null);
        if (family == null) {
            return null;
        }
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
        return enabled && ran(op, context, broadcastCall(op, context))
                ? getZ(op, context)
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    private Call broadcastCall(BroadcastOp op, OpContext context) {
        Family family = Family.of(op);
        if (family == null || op.dimensions() == null) {
            return null;
        }
        op.validateDataTypes(isExperimentalMode());
        return LegacyCalls.along(
                op.dimensions().toIntVector(), family, op, getX(op, context), getY(op, context), getZ(op, context));
    }

    @Override
    public INDArray exec(ReduceOp op, OpContext context) {
        return enabled && ran(op, context, reductionCall(op, context))
                ? getZ(op, context)
                : onNd4j(op.opName(), () -> super.exec(op, context));
    }

    private Call reductionCall(ReduceOp op, OpContext context) {
        INDArray x = getX(op, context);
        Family family = Family.of(op);
        if (family == null
                || x == null
                || x.isEmpty()
                || getY(op, context) != null
                || op instanceof BaseReduceOp base && base.isEmptyReduce()) {
            return null;
        }
        op.validateDataTypes(context);
        int[] axes = Shape.normalizeAxis(
                x.rank(), op.dimensions() == null ? null : op.dimensions().toIntVector());
        long[] extents = Shape.reductionShape(x, axes, true, op.isKeepDims());
        // For slices of one element, ND4J may give an output of another shape.
        if (Shape.lengthOf(extents) >= x.length()) {
            return null;
        }
        if (getZ(op, context) == null || getZ(op, context) == x) {
            setZ(Nd4j.create(context == null ? op.resultType() : op.resultType(context), extents), op, context);
        }
        return LegacyCalls.along(axes, family, op, x, getZ(op, context));
    }

    @Override
    public INDArray exec(IndexAccumulation op, OpContext context) {
        return onNd4j(op.opName(), () -> super.exec(op, context));
    }

    @Override
    public INDArray exec(RandomOp op, OpContext context, Random random) {
        return onNd4j(op.opName(), () -> super.exec(op, context, random));
    }

    @Override
    public long profilingConfigurableHookIn(CustomOp op, OpContext context) {
        return REFUSED.get() == op ? System.nanoTime() : super.profilingConfigurableHookIn(op, context);
    }

    @Override
    public long profilingConfigurableHookIn(Op op, DataBuffer... slices) {
        return REFUSED.get() == op ? System.nanoTime() : super.profilingConfigurableHookIn(op, slices);
    }

    private boolean ran(CustomOp op, OpContext context, Call call) {
        if (call == null || !call.isReadable()) {
            return false;
        }
        long start = profilingConfigurableHookIn(op, context);
        if (!attempt(op, op.opName(), call)) {
            return false;
        }
        profilingConfigurableHookOut(op, context, start);
        return true;
    }

    private boolean ran(Op op, OpContext context, Call call) {
        if (call == null || !call.isReadable()) {
            return false;
        }
        long start = profilingConfigurableHookIn(op);
        if (!attempt(op, op.opName(), call)) {
            return false;
        }
        // ND4J checks the results of these alone.
        if (op instanceof TransformOp || op instanceof ScalarOp scalar && scalar.dimensions() == null) {
            profilingConfigurableHookOut(op, context, start);
        }
        return true;
    }

    /** For a call that is no op of ND4J's. It is made only if sdops is on, since its native code may be missing. */
    static boolean ran(String name, Supplier<Call> maker) {
        Call call = enabled ? maker.get() : null;
        return call != null && call.isReadable() && attempt(null, name, call);
    }

    private static boolean attempt(Object op, String name, Call call) {
        VectorBlas.install();
        long start = Profile.now();
        if (!Threads.runWithinLimit(call::run)) {
            REFUSED.set(op);
            return false;
        }
        CALLS.increment();
        if (Profile.on) {
            Profile.add(name, true, start);
        }
        return true;
    }

    private static <T> T onNd4j(String name, Supplier<T> stock) {
        long start = Profile.now();
        try {
            return stock.get();
        } finally {
            REFUSED.remove();
            if (Profile.on) {
                Profile.add(name, false, start);
            }
        }
    }
}
