package org.sdops.nd4j.backend;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.impl.reduce.longer.MatchCondition;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.TadPack;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.cpu.nativecpu.buffer.Utf8Buffer;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.sdops.SdopsException;
import org.sdops.nd4j.internal.Call;
import org.sdops.nd4j.internal.CallingExecutioner;
import org.sdops.nd4j.internal.CustomCalls;
import org.sdops.nd4j.internal.Family;
import org.sdops.nd4j.internal.LegacyCalls;

/** Runs every op on sdops. ND4J's own executioner is left only the cases that it settles in Java. */
public final class BackendExecutioner extends CallingExecutioner {
    static {
        HostOps.install();
        HostMemory.install();
    }

    @Override
    protected boolean isReady() {
        return true;
    }

    @Override
    protected boolean takes(String name) {
        return Ops.named(name) != null;
    }

    @Override
    protected boolean takes(Family family, Op op) {
        if (!family.has(op.opNum())) {
            throw Ops.missing("the op " + op.opName() + ", which is number " + op.opNum() + " of " + family);
        }
        return true;
    }

    @Override
    protected boolean takesReduction(INDArray x, INDArray y, long[] shape) {
        return true;
    }

    @Override
    protected boolean takes(Call call, Object op) {
        for (INDArray array : call.arrays()) {
            if (array == null) {
                throw new IllegalArgumentException("An array of the op " + call.name() + " is null");
            }
            if (array.wasClosed()) {
                throw new IllegalStateException("An array of the op " + call.name() + " was closed before the call");
            }
            if (array.isCompressed()) {
                Nd4j.getCompressor().decompressi(array);
            }
            if (array.isS()) {
                throw Ops.missing("ops on strings, such as " + call.name());
            }
        }
        return true;
    }

    @Override
    protected boolean run(Call call, Object op, OpContext context) {
        if (!(op instanceof CustomOp custom)) {
            Calls.run(Adaptations.of(call, (Op) op), null);
        } else if (call.outputCount() == 0 && !custom.isInplaceCall() && !Context.isInPlace(context)) {
            Calls.outputShapes(call)
                    .forEach(shape -> context.setOutputArray(context.numOutputArguments(), Nd4j.create(shape, false)));
            run(CustomCalls.of(custom, context), op, context);
        } else {
            Calls.run(Adaptations.of(call), Ops.named(call.name()).isRandom() ? Context.generatorOf(context) : null);
        }
        return true;
    }

    @Override
    protected <T> T onNd4j(String name, Supplier<T> stock) {
        return stock.get();
    }

    @Override
    public INDArray exec(RandomOp op, OpContext context, Random random) {
        takes(Family.RANDOM, op);
        INDArray x = getX(op, context);
        INDArray y = getY(op, context);
        INDArray z = getZ(op, context);
        if (z != null && !z.isR()) {
            throw new IllegalArgumentException("The op " + op.opName() + " writes floats, not " + z.dataType());
        }
        INDArray[] arrays =
                x == null ? new INDArray[] {z} : y == null ? new INDArray[] {x, z} : new INDArray[] {x, y, z};
        Call call = LegacyCalls.of(Family.RANDOM, op, arrays);
        takes(call, op);
        long start = profilingConfigurableHookIn(op);
        Calls.run(call, Generator.of(random));
        profilingConfigurableHookOut(op, context, start);
        return z;
    }

    /** No shapes are given while the op lacks its inputs, as it does in a graph that is being built. */
    @Override
    public List<LongShapeDescriptor> calculateOutputShape(CustomOp op, OpContext context) {
        Call call = CustomCalls.of(op, context).withoutOutputs();
        if (call.inputCount() == 0
                && op.getDescriptor() != null
                && op.getDescriptor().getNumInputs() > 0) {
            return List.of();
        }
        takes(call, op);
        try {
            return Calls.outputShapes(call);
        } catch (SdopsException refusal) {
            throw new ND4JIllegalStateException(refusal.getMessage(), refusal);
        }
    }

    @Override
    public Map<String, CustomOpDescriptor> getCustomOperations() {
        return Ops.ALL;
    }

    @Override
    public OpContext buildContext() {
        return new Context();
    }

    @Override
    public DataBuffer createShapeInfo(
            long[] shape, long[] strides, long elementStride, char order, DataType type, boolean empty) {
        return createShapeInfo(
                shape, strides, elementStride, order, type, empty ? ArrayOptionsHelper.ATYPE_EMPTY_BIT : 0);
    }

    @Override
    public DataBuffer createShapeInfo(
            long[] shape, long[] strides, long elementStride, char order, DataType type, long extras) {
        return ShapeInfos.of(shape, strides, elementStride, order, ArrayOptionsHelper.setOptionBit(extras, type));
    }

    @Override
    public TadPack tadShapeInfoAndOffsets(INDArray array, int[] dimensions) {
        return ShapeInfos.slicesOf(array, dimensions);
    }

    @Override
    public void scatterUpdate(
            ScatterUpdate.UpdateOp kind, INDArray array, INDArray indices, INDArray updates, int[] axes) {
        if (updates.tensorsAlongDimension(axes) != indices.length()) {
            throw new IllegalStateException("scatterUpdate has " + indices.length() + " indices, but "
                    + updates.tensorsAlongDimension(axes) + " slices of updates");
        }
        boolean addsRows = kind == ScatterUpdate.UpdateOp.ADD
                && array.rank() == 2
                && updates.rank() == 2
                && Arrays.equals(axes, new int[] {1});
        int[] integers = IntStream.concat(IntStream.of(kind.ordinal(), axes.length), IntStream.of(axes))
                .toArray();
        // scatter_add works in place, with no copy of an embedding's table.
        exec(new DynamicCustomOp(
                addsRows ? "scatter_add" : "scatter_update",
                new INDArray[] {array, indices.reshape(indices.length()), updates},
                new INDArray[] {array},
                null,
                addsRows ? new int[0] : integers));
    }

    @Override
    public INDArrayStatistics inspectArray(INDArray array) {
        INDArray x = array.castTo(DataType.DOUBLE);
        ToLongFunction<Condition> count =
                condition -> exec(new MatchCondition(x, 0.0, condition)).getLong(0);
        return INDArrayStatistics.builder()
                .minValue(x.minNumber().doubleValue())
                .maxValue(x.maxNumber().doubleValue())
                .meanValue(x.meanNumber().doubleValue())
                .stdDevValue(x.stdNumber(false).doubleValue())
                .countInf(count.applyAsLong(Conditions.isInfinite()))
                .countNaN(count.applyAsLong(Conditions.isNan()))
                .countNegative(count.applyAsLong(Conditions.lessThan(0)))
                .countPositive(count.applyAsLong(Conditions.greaterThan(0)))
                .countZero(count.applyAsLong(Conditions.equals(0)))
                .build();
    }

    @Override
    public String getString(DataBuffer buffer, long index) {
        return ((Utf8Buffer) buffer).getString(index);
    }
}
