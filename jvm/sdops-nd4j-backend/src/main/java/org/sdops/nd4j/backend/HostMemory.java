package org.sdops.nd4j.backend;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.nd4j.linalg.api.memory.Deallocatable;
import org.nd4j.linalg.api.memory.deallocation.DeallocatorService;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;
import org.nd4j.linalg.factory.Nd4j;
import org.sdops.internal.Collector;
import org.sdops.internal.Frame;
import org.sdops.internal.NativeNd4j;

/**
 * Where ND4J's arrays get their memory. A dropped array is found only by a garbage collection, so native bytes
 * prompt one. The native library keeps what is freed for the next arrays.
 */
final class HostMemory {
    private static final long MOST_KEPT_BYTES = 512L << 20;

    /** The blocks of workspaces, by their addresses. */
    private static final Map<Long, Long> WORKSPACE_BLOCKS = new ConcurrentHashMap<>();

    private HostMemory() {}

    /** Call it before ND4J makes its first buffer. */
    static void install() {
        NativeNd4j.reuseFreedBlocks(MOST_KEPT_BYTES);
        try {
            // ND4J has no setter for it.
            FieldUtils.writeDeclaredStaticField(Nd4j.class, "deallocatorService", new WorkspaceDeallocator(), true);
        } catch (IllegalAccessException refusal) {
            throw new IllegalStateException("The back end needs ND4J on the class path", refusal);
        }
    }

    /** A HostBlock. */
    static long allocate(long bytes, boolean hasZeros) {
        Collector.collectIfDue();
        return Frame.checkPointer(NativeNd4j.newHostBlock(bytes, hasZeros));
    }

    /** Returns the address. */
    static long allocateForWorkspace(long bytes) {
        long block = allocate(Math.max(bytes, 1), false);
        long address = NativeNd4j.addressOfBlock(block);
        WORKSPACE_BLOCKS.put(address, block);
        return address;
    }

    static void freeForWorkspace(long address) {
        Long block = WORKSPACE_BLOCKS.remove(address);
        if (block != null) {
            NativeNd4j.deleteHostBlock(block);
        }
    }

    /** Frees workspaces as ND4J does, and leaves buffers to their storage, so that a view costs no weak reference. */
    private static final class WorkspaceDeallocator extends DeallocatorService {
        @Override
        public void pickObject(Deallocatable object) {
            if (!(object instanceof BaseCpuDataBuffer)) {
                super.pickObject(object);
            }
        }
    }
}
