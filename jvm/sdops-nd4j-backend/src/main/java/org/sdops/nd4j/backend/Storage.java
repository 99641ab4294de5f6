package org.sdops.nd4j.backend;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.sdops.internal.Collector;
import org.sdops.internal.Handle;
import org.sdops.internal.NativeNd4j;
import org.sdops.internal.Registration;

/** The memory of a buffer and its views. It is freed when all are garbage, or when one with no views is closed. */
final class Storage {
    private long address;
    private long bytes;
    private int users = 1;
    /** Null if there is nothing to free. */
    private Registration registration;
    /** Keeps borrowed memory alive. */
    private Pointer lender;

    long address() {
        return address;
    }

    long bytes() {
        return bytes;
    }

    int users() {
        return users;
    }

    void addUser() {
        users++;
    }

    /** Memory that `counts` was allocated by JavaCPP for this storage alone, so it helps to prompt a collection. */
    void borrow(Pointer memory, long size, boolean counts) {
        free();
        lender = memory;
        address = memory == null ? 0 : memory.address() + memory.position() * memory.sizeof();
        bytes = address == 0 ? 0 : size;
        if (counts) {
            Collector.countOtherBytes(size);
            onFree(() -> Collector.countOtherBytes(-size));
        }
    }

    void grow(long size) {
        if (size <= bytes) {
            return;
        }
        long block = HostMemory.allocate(size, true);
        long start = NativeNd4j.addressOfBlock(block);
        if (bytes > 0) {
            Pointer.memcpy(new PagedPointer(start), new PagedPointer(address), bytes);
        }
        free();
        onFree(() -> NativeNd4j.deleteHostBlock(block));
        address = start;
        bytes = size;
    }

    /** Ops then refuse the storage. A view's getters and setters check nothing, so its memory must stay. */
    void close() {
        if (users == 1) {
            free();
        }
        address = 0;
        bytes = 0;
    }

    private void free() {
        if (registration != null) {
            registration.close();
        }
        registration = null;
        lender = null;
    }

    private void onFree(Runnable action) {
        registration = Registration.of(this, new Freeing(action));
    }

    private static final class Freeing extends Handle {
        private final Runnable action;

        Freeing(Runnable action) {
            this.action = action;
        }

        @Override
        protected void free() {
            action.run();
        }
    }
}
