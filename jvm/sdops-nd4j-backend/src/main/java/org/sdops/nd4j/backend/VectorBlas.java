package org.sdops.nd4j.backend;

import java.util.Arrays;
import java.util.function.BiConsumer;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.sdops.nd4j.internal.LegacyCalls;

/** BLAS's level 1. Arrays of one shape pair their elements by index, and others each in its own order. */
final class VectorBlas implements Level1 {
    /** The first elements as a vector. */
    private static INDArray first(long count, INDArray x) {
        if (count > x.length()) {
            throw new IllegalArgumentException("An array of " + x.length() + " elements has no first " + count);
        }
        INDArray vector = x.rank() == 1 ? x : x.reshape(x.ordering(), new long[] {x.length()});
        return count == x.length() ? vector : vector.get(NDArrayIndex.interval(0, count));
    }

    /** Runs `change` on the first elements of x and y, and writes back what had to be copied for that. */
    private static void update(long count, INDArray x, INDArray y, BiConsumer<INDArray, INDArray> change) {
        if (count == x.length() && Arrays.equals(x.shape(), y.shape())) {
            change.accept(x, y);
        } else if (count > 0) {
            INDArray wholeX = first(x.length(), x);
            INDArray wholeY = first(y.length(), y);
            change.accept(first(count, wholeX), first(count, wholeY));
            writeBack(wholeX, x);
            writeBack(wholeY, y);
        }
    }

    private static void writeBack(INDArray vector, INDArray array) {
        if (HostBuffer.addressOf(vector) != HostBuffer.addressOf(array)) {
            array.assign(vector.reshape(array.ordering(), array.shape()));
        }
    }

    private static INDArray viewOf(long count, DataBuffer buffer, int offset, int step) {
        return Nd4j.create(buffer, new long[] {count}, new long[] {step}, offset, 'c');
    }

    @Override
    public double dot(long count, double unused, INDArray x, INDArray y) {
        boolean isAlike = count == x.length() && Arrays.equals(x.shape(), y.shape());
        return count == 0
                ? 0
                : Nd4j.getExecutioner()
                        .exec(isAlike ? new Dot(x, y) : new Dot(first(count, x), first(count, y)))
                        .getDouble(0);
    }

    @Override
    public double dot(long count, DataBuffer x, int xOffset, int xStep, DataBuffer y, int yOffset, int yStep) {
        return dot(count, 1, viewOf(count, x, xOffset, xStep), viewOf(count, y, yOffset, yStep));
    }

    @Override
    public double nrm2(INDArray x) {
        return x.norm2Number().doubleValue();
    }

    @Override
    public double asum(INDArray x) {
        return x.norm1Number().doubleValue();
    }

    @Override
    public double asum(long count, DataBuffer x, int offset, int step) {
        return asum(viewOf(count, x, offset, step));
    }

    @Override
    public int iamax(INDArray x) {
        return Calls.evaluate("argamax", new int[0], first(x.length(), x))[0].getInt(0);
    }

    @Override
    public int iamax(long count, INDArray x, int step) {
        return iamax(Nd4j.create(x.data(), new long[] {count}, new long[] {step}, x.offset(), 'c'));
    }

    @Override
    public int iamax(long count, DataBuffer x, int offset, int step) {
        return iamax(viewOf(count, x, offset, step));
    }

    @Override
    public int iamin(INDArray x) {
        return Calls.evaluate("argamin", new int[0], first(x.length(), x))[0].getInt(0);
    }

    @Override
    public void swap(INDArray x, INDArray y) {
        update(x.length(), x, y, (a, b) -> {
            INDArray old = a.dup();
            a.assign(b);
            b.assign(old);
        });
    }

    @Override
    public void copy(INDArray x, INDArray y) {
        update(x.length(), x, y, (a, b) -> b.assign(a));
    }

    @Override
    public void copy(long count, DataBuffer x, int xOffset, int xStep, DataBuffer y, int yOffset, int yStep) {
        copy(viewOf(count, x, xOffset, xStep), viewOf(count, y, yOffset, yStep));
    }

    /** With alpha 0, x is not read. */
    @Override
    public void axpy(long count, double alpha, INDArray x, INDArray y) {
        if (alpha != 0) {
            update(count, x, y, (a, b) -> Calls.run(LegacyCalls.axpy(alpha, a, b), null));
        }
    }

    @Override
    public void axpy(
            long count, double alpha, DataBuffer x, int xOffset, int xStep, DataBuffer y, int yOffset, int yStep) {
        axpy(count, alpha, viewOf(count, x, xOffset, xStep), viewOf(count, y, yOffset, yStep));
    }

    @Override
    public void rot(long count, INDArray x, INDArray y, double cosine, double sine) {
        update(count, x, y, (a, b) -> {
            INDArray turned = a.mul(cosine).addi(b.mul(sine));
            b.muli(cosine).subi(a.mul(sine));
            a.assign(turned);
        });
    }

    @Override
    public void scal(long count, double alpha, INDArray x) {
        update(count, x, x, (a, same) -> a.muli(alpha));
    }

    @Override
    public void rotg(INDArray a, INDArray b, INDArray cosine, INDArray sine) {
        throw new UnsupportedOperationException("ND4J has no rotg");
    }

    @Override
    public void rotmg(INDArray d1, INDArray d2, INDArray b1, double b2, INDArray p) {
        throw new UnsupportedOperationException("ND4J has no rotmg");
    }

    @Override
    public boolean supportsDataBufferL1Ops() {
        return true;
    }
}
