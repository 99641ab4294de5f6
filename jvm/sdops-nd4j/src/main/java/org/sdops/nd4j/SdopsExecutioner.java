package org.sdops.nd4j;

import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;
import org.sdops.Sdops;
import org.sdops.internal.NativeNd4j;
import org.sdops.nd4j.internal.Call;
import org.sdops.nd4j.internal.CallingExecutioner;
import org.sdops.nd4j.internal.CustomCalls;
import org.sdops.nd4j.internal.Family;
import org.sdops.nd4j.internal.Profile;
import org.sdops.nd4j.internal.Threads;

/**
 * Runs ND4J's ops on sdops, in ND4J's own memory. Start the JVM with {@code -Dopexec=org.sdops.nd4j.SdopsExecutioner}.
 *
 * <p>ND4J still chooses the outputs' shapes and types. The native library decides which calls it takes. One that
 * it declines or refuses has written nothing, so it goes on to ND4J like every other op.
 */
public final class SdopsExecutioner extends CallingExecutioner {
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

    @Override
    protected boolean isReady() {
        return enabled;
    }

    @Override
    protected boolean takes(String name) {
        return enabled && CustomCalls.dropInIndexOf(name) >= 0;
    }

    @Override
    protected boolean takes(Family family, Op op) {
        return family.isInDropIn(op.opNum());
    }

    /** For slices of one element, ND4J may give an output of another shape. */
    @Override
    protected boolean takesReduction(INDArray x, INDArray y, long[] shape) {
        return !x.isEmpty() && Shape.lengthOf(shape) < x.length();
    }

    @Override
    protected boolean takes(Call call, Object op) {
        boolean canWrite = call.outputCount() > 0 || op instanceof CustomOp custom && custom.isInplaceCall();
        return canWrite && REFUSED.get() != op && isReadable(call);
    }

    /** Whether sdops can reach every array's elements where they lie. */
    private static boolean isReadable(Call call) {
        for (INDArray array : call.arrays()) {
            if (array == null || array.isCompressed() || array.isS() || array.wasClosed()) {
                return false;
            }
        }
        return true;
    }

    @Override
    protected boolean run(Call call, Object op, OpContext context) {
        boolean ran = attempt(call);
        if (!ran) {
            REFUSED.set(op);
        }
        return ran;
    }

    /** For a call that is no op of ND4J's. It is made only if sdops is on, since its native code may be missing. */
    static boolean ran(Supplier<Call> maker) {
        Call call = enabled ? maker.get() : null;
        return call != null && isReadable(call) && attempt(call);
    }

    private static boolean attempt(Call call) {
        VectorBlas.install();
        long start = Profile.now();
        Call.Use<Boolean> use = (frame, table, lists) -> call.family() == null
                ? NativeNd4j.runDropInCall(
                        CustomCalls.dropInIndexOf(call.name()), table, call.inputCount(), call.outputCount(), lists)
                : NativeNd4j.runLegacyCall(
                        call.family().ordinal(), call.number(), true, table, call.inputCount(), lists, 0);
        if (!Threads.runWithinLimit(() -> call.inFrame(SdopsExecutioner::addressOf, use))) {
            return false;
        }
        CALLS.increment();
        if (Profile.on) {
            Profile.add(call.name(), true, start);
        }
        return true;
    }

    /** For a view, data().address() would be its parent's. */
    private static long addressOf(INDArray array) {
        return ((BaseCpuDataBuffer) array.data())
                .getOpaqueDataBuffer()
                .primaryBuffer()
                .address();
    }

    @Override
    public INDArray[] exec(CustomOp op) {
        try {
            return super.exec(op);
        } finally {
            REFUSED.remove();
        }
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

    @Override
    protected <T> T onNd4j(String name, Supplier<T> stock) {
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
