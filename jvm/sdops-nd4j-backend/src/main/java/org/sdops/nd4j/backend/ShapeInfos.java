package org.sdops.nd4j.backend;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.TadPack;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.cpu.nativecpu.buffer.LongBuffer;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.internal.Native;

/** ND4J's shapeInfos: those of arrays, and those of their slices, which ND4J calls TADs. */
final class ShapeInfos {
    private static final int MOST_AXES = 32;

    // Each cache is emptied when it reaches its limit.

    private static final int MOST_SHAPE_INFOS = 1 << 14;
    private static final long MOST_OFFSETS = 1 << 22;
    /** What an entry of slices counts beyond its offsets. */
    private static final long ENTRY_COST = 256;

    private static final Map<java.nio.LongBuffer, DataBuffer> SHAPE_INFOS = new ConcurrentHashMap<>();
    private static final Map<Slicing, TadPack> SLICES = new ConcurrentHashMap<>();
    private static final AtomicLong CACHED_OFFSETS = new AtomicLong();

    /** An array's shapeInfo, and a bit for each axis that the slices have. */
    private record Slicing(java.nio.LongBuffer words, long axes) {}

    private ShapeInfos() {}

    /** An empty array has no strides, and a scalar no order. */
    static DataBuffer of(long[] shape, long[] strides, long elementStride, char order, long extras) {
        int rank = shape.length;
        if (rank > MOST_AXES || strides.length < rank) {
            throw new IllegalArgumentException("An array has up to " + MOST_AXES + " axes, and a stride for each");
        }
        long[] words = new long[Shape.shapeInfoLength(rank)];
        words[0] = rank;
        System.arraycopy(shape, 0, words, 1, rank);
        long emptyFlag = ArrayOptionsHelper.ATYPE_EMPTY_BIT;
        boolean isEmpty = (extras & emptyFlag) != 0 || ArrayUtils.contains(shape, 0);
        if (!isEmpty) {
            System.arraycopy(strides, 0, words, 1 + rank, rank);
        }
        words[2 * rank + 1] = isEmpty ? extras | emptyFlag : extras;
        words[2 * rank + 2] = elementStride;
        words[2 * rank + 3] = rank == 0 ? 'c' : order;
        if (SHAPE_INFOS.size() >= MOST_SHAPE_INFOS) {
            SHAPE_INFOS.clear();
        }
        return SHAPE_INFOS.computeIfAbsent(java.nio.LongBuffer.wrap(words), key -> bufferOf(words));
    }

    /** It lies outside any workspace. */
    private static DataBuffer bufferOf(long[] words) {
        LongBuffer buffer = new LongBuffer(words.length, false);
        Native.copy(buffer.addressPointer().address(), words, (long) Long.BYTES * words.length);
        return buffer;
    }

    /** A dense array in that order, with the shapeInfo's shape and type. */
    static LongShapeDescriptor descriptorOf(long[] words, char order) {
        long[] shape = Shape.shape(words);
        return LongShapeDescriptor.fromShape(
                shape,
                Nd4j.getStrides(shape, order),
                1,
                order,
                ArrayOptionsHelper.dataType(words),
                Shape.isEmpty(words));
    }

    /** A bit for each of the dimensions. None, and ND4J's number for all, stand for all. */
    static long axesOf(INDArray array, int[] dimensions) {
        long axes = 0;
        for (int axis : Shape.normalizeAxis(array.rank(), dimensions)) {
            axes |= axis == Integer.MAX_VALUE ? (1L << array.rank()) - 1 : 1L << axis;
        }
        return axes;
    }

    /** The shapeInfo of the array's slices along the dimensions, and each one's offset, in C order. */
    static TadPack slicesOf(INDArray array, int[] dimensions) {
        Slicing key = new Slicing(java.nio.LongBuffer.wrap(array.shapeInfoJava()), axesOf(array, dimensions));
        TadPack slices = SLICES.get(key);
        if (slices == null) {
            slices = newSlices(array, key.axes);
            long cost = slices.getTadOffsets().length() + ENTRY_COST;
            if (CACHED_OFFSETS.addAndGet(cost) > MOST_OFFSETS) {
                SLICES.clear();
                CACHED_OFFSETS.set(cost);
            }
            SLICES.put(key, slices);
        }
        return slices;
    }

    private static TadPack newSlices(INDArray array, long axes) {
        long[] shape = new long[Long.bitCount(axes)];
        long[] strides = new long[shape.length];
        long[] offsets = {0};
        int kept = 0;
        for (int axis = 0; axis < array.rank(); axis++) {
            int extent = (axes >> axis & 1) == 0 ? Math.toIntExact(array.size(axis)) : 1;
            long stride = array.stride()[axis];
            if ((axes >> axis & 1) != 0) {
                shape[kept] = array.size(axis);
                strides[kept++] = stride;
            }
            long[] outer = offsets;
            offsets = new long[Math.multiplyExact(outer.length, extent)];
            Arrays.setAll(offsets, k -> outer[k / extent] + k % extent * stride);
        }
        int[] moving = IntStream.range(0, shape.length)
                .filter(axis -> shape[axis] != 1)
                .toArray();
        long inC = stepOf(
                shape,
                strides,
                IntStream.range(0, moving.length)
                        .map(k -> moving[moving.length - 1 - k])
                        .toArray());
        long inF = stepOf(shape, strides, moving);
        long elementStride = inC == 0 ? inF : inC;
        char order = inC == inF ? array.ordering() : inC != 0 ? 'c' : 'f';
        long extras = ArrayOptionsHelper.setOptionBit(0L, array.dataType());
        return new TadPack(of(shape, strides, elementStride, order, extras), bufferOf(offsets));
    }

    /** The one distance between neighbours if the axes are walked in that order, or 0 if there is none. */
    private static long stepOf(long[] shape, long[] strides, int[] fastestFirst) {
        long step = fastestFirst.length == 0 ? 1 : strides[fastestFirst[0]];
        long reach = step;
        for (int axis : fastestFirst) {
            if (strides[axis] != reach) {
                return 0;
            }
            reach *= shape[axis];
        }
        return step;
    }
}
