package org.sdops.nd4j.backend;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.blas.Blas;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.cpu.nativecpu.CpuNDArrayFactory;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.Sdops;

/** ND4J's factory of arrays, with ops in place of the functions that it had from libnd4j and OpenBLAS. */
public final class ArrayFactory extends CpuNDArrayFactory {
    public ArrayFactory(DataType type, char order) {
        super(type, order);
    }

    @Override
    public void createBlas() {
        blas = new BlasThreads();
    }

    @Override
    public void createLevel1() {
        level1 = new VectorBlas();
    }

    @Override
    public void createLevel2() {
        level2 = new MatrixVectorBlas();
    }

    @Override
    public void createLevel3() {
        level3 = new MatrixBlas();
    }

    @Override
    public void createLapack() {
        lapack = new Factorizations();
    }

    @Override
    public INDArray[] tear(INDArray array, int... dimensions) {
        Nd4j.getCompressor().autoDecompress(array);
        INDArray[] slices = new INDArray[Math.toIntExact(array.tensorsAlongDimension(dimensions))];
        Arrays.setAll(slices, k -> array.tensorAlongDimension(k, dimensions).dup());
        return slices;
    }

    /** With the dimension 1 it takes rows, and with 0 columns. */
    @Override
    public INDArray pullRows(INDArray source, INDArray target, int dimension, long[] indices) {
        if (indices == null || indices.length == 0) {
            throw new IllegalStateException("pullRows needs at least one index");
        }
        if (source.rank() != 2 || dimension != 0 && dimension != 1) {
            throw new UnsupportedOperationException("pullRows takes a matrix, and the dimension 0 or 1");
        }
        long[] shape = source.shape().clone();
        shape[1 - dimension] = indices.length;
        if (target != null && !Arrays.equals(shape, target.shape())) {
            throw new IllegalStateException("pullRows gives the shape " + Arrays.toString(shape)
                    + ", but its destination has " + Arrays.toString(target.shape()));
        }
        INDArray[] outputs = {target == null ? Nd4j.createUninitialized(source.dataType(), shape, order()) : target};
        INDArray[] inputs = {source, Nd4j.createFromArray(indices)};
        return Nd4j.exec(new DynamicCustomOp("gather", inputs, outputs, null, new int[] {1 - dimension}))[0];
    }

    @Override
    public INDArray accumulate(INDArray target, INDArray... arrays) {
        requireAlike(arrays, target);
        for (INDArray array : arrays) {
            target.addi(array.reshape(target.shape()));
        }
        return target;
    }

    /** Each of several arrays gets the mean too. The target may be null. */
    @Override
    public INDArray average(INDArray target, INDArray[] arrays) {
        requireAlike(arrays, target);
        long[] shape = arrays[0].shape();
        INDArray mean = Calls.evaluate(
                "mergeavg",
                new int[0],
                Stream.of(arrays).map(array -> array.reshape(shape)).toArray(INDArray[]::new))[0];
        for (INDArray array : arrays) {
            array.assign(mean.reshape(array.shape()));
        }
        return target == null ? null : target.assign(mean.reshape(target.shape()));
    }

    private static void requireAlike(INDArray[] arrays, INDArray target) {
        if (arrays == null || arrays.length == 0) {
            throw new IllegalArgumentException("There are no arrays to combine");
        }
        for (INDArray array : arrays) {
            Nd4j.getCompressor().autoDecompress(array);
            if (array.length() != (target == null ? arrays[0] : target).length()) {
                throw new ND4JIllegalStateException("The arrays to combine must have one length");
            }
        }
    }

    /** ND4J's own swaps decide the order, so a seed shuffles as it does there. */
    @Override
    public void shuffle(List<INDArray> arrays, Random random, List<int[]> dimensions) {
        if (arrays == null
                || arrays.isEmpty()
                || dimensions == null
                || dimensions.size() != 1 && dimensions.size() != arrays.size()) {
            throw new IllegalStateException("A shuffle takes arrays, and dimensions for all of them or for each");
        }
        List<Slices> all = IntStream.range(0, arrays.size())
                .mapToObj(k -> Slices.orElements(arrays.get(k), dimensions.get(k % dimensions.size())))
                .toList();
        int count = Math.toIntExact(all.get(0).count());
        if (all.stream().anyMatch(slices -> slices.count() != count)) {
            throw new ND4JIllegalStateException("Arrays that are shuffled together must have as many slices");
        }
        int[] swaps = ArrayUtil.buildInterleavedVector(random, count);
        int[] order = IntStream.range(0, count).toArray();
        for (int k = 0; k < count; k++) {
            if (swaps[k] >= 0) {
                ArrayUtils.swap(order, k, swaps[k]);
            }
        }
        INDArray indices = Nd4j.createFromArray(order);
        all.forEach(slices -> slices.assign(Calls.evaluate("gather", new int[] {0}, slices.rows(), indices)[0]));
    }

    /** An array that is dense in 'f' order is sorted in that order. */
    @Override
    public INDArray sort(INDArray x, boolean descending) {
        boolean isFortran = x.rank() > 1 && x.ordering() == 'f' && x.elementWiseStride() == 1;
        sort(isFortran ? x.transpose() : x, descending, Integer.MAX_VALUE);
        return x;
    }

    @Override
    public INDArray sort(INDArray x, boolean descending, int... dimensions) {
        if (x.length() > 1) {
            Slices slices = new Slices(x, dimensions);
            slices.assign(
                    Nd4j.exec(DynamicCustomOp.builder("sort")
                            .addInputs(slices.rows())
                            .addBooleanArguments(descending)
                            .build())[0]);
        }
        return x;
    }

    @Override
    public Pointer convertToNumpy(INDArray array) {
        return Npy.bytesOf(array);
    }

    @Override
    public INDArray createFromNpyPointer(Pointer bytes) {
        return Npy.read(bytes);
    }

    @Override
    public INDArray createFromNpyHeaderPointer(Pointer bytes) {
        return Npy.read(bytes);
    }

    @Override
    public INDArray createFromNpyFile(File file) {
        return Npy.read(file);
    }

    /** BLAS runs on the threads of all ops. */
    private static final class BlasThreads implements Blas {
        @Override
        public void setMaxThreads(int threads) {
            Nd4j.getEnvironment().setMaxThreads(threads);
        }

        @Override
        public int getMaxThreads() {
            return Math.min(Sdops.threads(), Nd4j.getEnvironment().maxThreads());
        }

        @Override
        public int getBlasVendorId() {
            return getBlasVendor().ordinal();
        }

        @Override
        public Vendor getBlasVendor() {
            return Vendor.UNKNOWN;
        }
    }
}
