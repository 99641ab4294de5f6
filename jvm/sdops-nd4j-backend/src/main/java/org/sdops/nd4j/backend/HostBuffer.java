package org.sdops.nd4j.backend;

import java.util.Arrays;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;
import org.nd4j.nativeblas.OpaqueDataBuffer;

/** What a DataBuffer holds in place of libnd4j's buffer: a place in storage that its views share. */
final class HostBuffer extends OpaqueDataBuffer {
    private Storage storage;
    /** In bytes, from the storage's start. */
    private final long offset;

    private final int elementBytes;

    private HostBuffer(Storage storage, long offset, int elementBytes) {
        super(null);
        this.storage = storage;
        this.offset = offset;
        this.elementBytes = elementBytes;
    }

    /** It has zeros, as libnd4j's has even for an array that is called uninitialised. */
    static HostBuffer allocated(long elements, DataType type) {
        HostBuffer buffer = new HostBuffer(new Storage(), 0, widthOf(type));
        buffer.expand(elements);
        return buffer;
    }

    static HostBuffer borrowing(Pointer memory, long elements, DataType type) {
        HostBuffer buffer = new HostBuffer(new Storage(), 0, widthOf(type));
        buffer.storage.borrow(memory, buffer.bytesOf(elements), false);
        return buffer;
    }

    private static int widthOf(DataType type) {
        return type == DataType.UTF8 || type == DataType.COMPRESSED ? 1 : type.width();
    }

    private long bytesOf(long elements) {
        if (elements < 0 || elements > Long.MAX_VALUE / elementBytes) {
            throw new IllegalArgumentException("A buffer cannot have " + elements + " elements");
        }
        return elements * elementBytes;
    }

    /** The address of an array's first element. Refuses an array that reaches beyond its memory. */
    static long addressOf(INDArray array) {
        HostBuffer buffer = (HostBuffer) ((BaseCpuDataBuffer) array.data()).getOpaqueDataBuffer();
        long[] words = array.shapeInfoJava();
        int rank = (int) words[0];
        double before = 0;
        double after = 1;
        for (int axis = 1; axis <= rank; axis++) {
            double reach = (double) (words[axis] - 1) * words[rank + axis];
            before -= Math.min(reach, 0);
            after += Math.max(reach, 0);
        }
        int width =
                Shape.isEmpty(words) ? 0 : ArrayOptionsHelper.dataType(words).width();
        if (before * width > buffer.offset || after * width > buffer.storage.bytes() - buffer.offset) {
            throw new IllegalArgumentException("An array of shape " + Arrays.toString(array.shape()) + " and strides "
                    + Arrays.toString(array.stride()) + " reaches beyond its buffer of " + buffer.storage.bytes()
                    + " bytes");
        }
        return buffer.storage.address() + buffer.offset;
    }

    @Override
    public Pointer primaryBuffer() {
        return storage.address() == 0 ? null : new PagedPointer(storage.address() + offset);
    }

    @Override
    public OpaqueDataBuffer createView(long bytes, long from) {
        if (from < 0 || from > storage.bytes()) {
            throw new IllegalArgumentException("A view starts at byte " + from + " of a buffer of " + storage.bytes());
        }
        storage.addUser();
        return new HostBuffer(storage, from, elementBytes);
    }

    /** ND4J passes memory that JavaCPP allocated for it, or a workspace's. */
    @Override
    public void setPrimaryBuffer(Pointer memory, long elements) {
        storage.borrow(memory, bytesOf(elements), !(memory instanceof PagedPointer));
    }

    @Override
    public void expand(long elements) {
        storage.grow(bytesOf(elements));
    }

    @Override
    public void closeBuffer() {
        storage.close();
        // This buffer must not keep alive what is left for the views.
        storage = new Storage();
    }

    /** The buffers that have ever shared the storage. */
    int useCount() {
        return storage.users();
    }

    // There is no device.

    @Override
    public Pointer specialBuffer() {
        return null;
    }

    @Override
    public int deviceId() {
        return 0;
    }

    @Override
    public void syncToPrimary() {}

    @Override
    public void syncToSpecial() {}
}
