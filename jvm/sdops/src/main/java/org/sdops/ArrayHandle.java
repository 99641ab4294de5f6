package org.sdops;

import java.nio.Buffer;
import org.sdops.internal.Collector;
import org.sdops.internal.Frame;
import org.sdops.internal.Handle;
import org.sdops.internal.Native;

/** An SdArray, and what never changes about it. */
final class ArrayHandle extends Handle {
    static final int HOST = -1;

    final long data;
    final long shapeAddress;
    final ShapeInfo shape;
    final int device;
    /** The direct buffer whose memory it borrows, if any. */
    final Buffer borrowed;

    private final long first;
    /** An SdArray is never changed while other threads may use it. So asking for a gradient makes a second one. */
    private volatile long tracked;

    ArrayHandle(long address, Buffer borrowed) {
        first = Frame.checkPointer(address);
        data = Native.sdArrayData(address);
        shapeAddress = Native.sdArrayShapeInfo(address);
        shape = ShapeInfo.at(shapeAddress);
        device = Native.sdArrayDevice(address);
        this.borrowed = borrowed;
        noticeTracking();
        countOnDevice(1);
    }

    /** A view counts like an array, which only brings a collection forward. */
    private void countOnDevice(int sign) {
        if (device != HOST) {
            Collector.countOtherBytes(sign * shape.length() * shape.type().width());
        }
    }

    long address() {
        return isTracked() ? tracked : first;
    }

    boolean isTracked() {
        return tracked != 0;
    }

    /** For a new array that an op has just been recorded into. */
    void noticeTracking() {
        tracked = Native.sdArrayIsTracked(first) ? first : 0;
    }

    synchronized void requireGradient() {
        long marked = isTracked() ? tracked : Frame.checkPointer(Native.sdArrayDetach(first));
        try {
            Frame.checkStatus(Native.sdArrayRequireGradient(marked));
            tracked = marked;
        } finally {
            if (marked != tracked) {
                Native.sdArrayDelete(marked);
            }
        }
    }

    @Override
    protected void free() {
        if (tracked != first) {
            Native.sdArrayDelete(tracked);
        }
        Native.sdArrayDelete(first);
        countOnDevice(-1);
    }
}
