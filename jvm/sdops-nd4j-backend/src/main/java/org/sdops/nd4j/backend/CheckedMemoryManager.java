package org.sdops.nd4j.backend;

import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.cpu.nativecpu.CpuMemoryManager;

/** ND4J's memory manager, with a check before a copy. */
public final class CheckedMemoryManager extends CpuMemoryManager {
    @Override
    public void memcpy(DataBuffer target, DataBuffer source) {
        long bytes = source.length() * source.getElementSize();
        long room = target.length() * target.getElementSize();
        if (bytes > room) {
            throw new IllegalArgumentException("A copy of " + bytes + " bytes does not fit in a buffer of " + room);
        }
        super.memcpy(target, source);
    }
}
