package org.sdops;

import java.util.function.LongConsumer;
import org.sdops.internal.Frame;
import org.sdops.internal.Handle;

/** A native object, and the function that deletes it. */
final class PointerHandle extends Handle {
    final long address;
    private final LongConsumer delete;

    PointerHandle(long address, LongConsumer delete) {
        this.address = Frame.checkPointer(address);
        this.delete = delete;
    }

    @Override
    protected void free() {
        delete.accept(address);
    }
}
