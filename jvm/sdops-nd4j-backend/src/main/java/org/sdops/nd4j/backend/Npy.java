package org.sdops.nd4j.backend;

import java.io.File;
import java.lang.ref.Reference;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.NativeNd4j;

/** ND4J's arrays in NumPy's .npy format, through sdops's reader and writer. */
final class Npy {
    private Npy() {}

    static INDArray read(File file) {
        try (Frame frame = new Frame()) {
            return copyOf(frame.own(Native.sdArrayLoad(frame.of(file.getPath())), Native::sdArrayDelete));
        }
    }

    /** A pointer with no limit is taken at its header's word. */
    static INDArray read(Pointer bytes) {
        long skipped = bytes.position() * bytes.sizeof();
        long count = bytes.limit() > 0 ? bytes.limit() * bytes.sizeof() - skipped : Long.MAX_VALUE / 2;
        try (Frame frame = new Frame()) {
            return copyOf(frame.own(NativeNd4j.arrayFromNpy(bytes.address() + skipped, count), Native::sdArrayDelete));
        } finally {
            Reference.reachabilityFence(bytes);
        }
    }

    static Pointer bytesOf(INDArray array) {
        try (Frame frame = new Frame()) {
            long elements = array.isEmpty() ? 0 : HostBuffer.addressOf(array);
            long file =
                    frame.own(NativeNd4j.arrayToNpy(elements, frame.of(array.shapeInfoJava())), Native::sdArrayDelete);
            BytePointer bytes = new BytePointer(shapeOf(file).getShape()[0]);
            Pointer.memcpy(bytes, new PagedPointer(Native.sdArrayData(file)), bytes.capacity());
            return bytes;
        } finally {
            Reference.reachabilityFence(array);
        }
    }

    private static LongShapeDescriptor shapeOf(long array) {
        long words = Native.sdArrayShapeInfo(array);
        long[] own = Frame.readLongs(words, Shape.shapeInfoLength(Frame.readLongs(words, 1)[0]));
        return ShapeInfos.descriptorOf(own, Shape.order(own));
    }

    /** Of a dense SdArray. The copy lies outside any workspace. */
    private static INDArray copyOf(long array) {
        LongShapeDescriptor shape = shapeOf(array);
        INDArray copy = Nd4j.createUninitializedDetached(shape.dataType(), shape.getOrder(), shape.getShape());
        if (!copy.isEmpty()) {
            Pointer.memcpy(
                    copy.data().addressPointer(),
                    new PagedPointer(Native.sdArrayData(array)),
                    copy.length() * shape.dataType().width());
        }
        return copy;
    }
}
