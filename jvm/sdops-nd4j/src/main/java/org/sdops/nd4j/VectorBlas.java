package org.sdops.nd4j;

import java.lang.reflect.Field;
import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.cpu.nativecpu.blas.CpuLevel1;
import org.nd4j.linalg.factory.BaseNDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.nd4j.internal.LegacyCalls;

/** ND4J's BLAS for vectors, with sdops's axpy. OpenBLAS's would wake its threads, which then spin for 0.1 s. */
final class VectorBlas extends CpuLevel1 {
    private static volatile boolean installed;

    /** ND4J makes its factory after its executioner, and has no setting for this part of it. */
    static void install() {
        if (installed || !(Nd4j.factory() instanceof BaseNDArrayFactory factory)) {
            return;
        }
        installed = true;
        try {
            Field level1 = BaseNDArrayFactory.class.getDeclaredField("level1");
            if (factory.level1().getClass() == CpuLevel1.class && level1.trySetAccessible()) {
                level1.set(factory, new VectorBlas());
            }
        } catch (ReflectiveOperationException absent) {
            // Another version of ND4J keeps its own.
        }
    }

    @Override
    protected void saxpy(long count, float alpha, INDArray x, int xStep, INDArray y, int yStep) {
        if (!ran(count, alpha, x, y)) {
            super.saxpy(count, alpha, x, xStep, y, yStep);
        }
    }

    @Override
    protected void daxpy(long count, double alpha, INDArray x, int xStep, INDArray y, int yStep) {
        if (!ran(count, alpha, x, y)) {
            super.daxpy(count, alpha, x, xStep, y, yStep);
        }
    }

    /** BLAS pairs the elements as they lie in memory, and with alpha 0 does not read x. */
    private static boolean ran(long count, double alpha, INDArray x, INDArray y) {
        boolean pairsByIndex = x.isVector() && y.isVector()
                || Arrays.equals(x.shape(), y.shape()) && Arrays.equals(x.stride(), y.stride());
        boolean isWhole = count == y.length() && x.elementWiseStride() > 0 && y.elementWiseStride() > 0;
        return pairsByIndex && isWhole && alpha != 0 && SdopsExecutioner.ran(() -> LegacyCalls.axpy(alpha, x, y));
    }
}
