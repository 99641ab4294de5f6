package org.sdops;

import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.NativeRuntime;

/** Threads, memory and devices. */
public final class Sdops {
    private Sdops() {}

    /** The most native threads that a call from this thread uses: the lower of the process's limit and its own. */
    public static int threads() {
        return Native.ompGetMaxThreads();
    }

    /** Limits the native threads of each call, from any thread. The default is the JVM's count of processors. */
    public static void setThreads(int count) {
        Frame.checkStatus(Native.sdSetThreadLimit(count));
    }

    /**
     * Limits the native threads of calls from this thread alone. The default is OMP_NUM_THREADS, or else all cores.
     *
     * @return this thread's limit before, with which to restore it
     */
    public static int setLocalThreads(int count) {
        int before = NativeRuntime.localThreads();
        Native.lastErrorMessage();
        Native.setOmpNumThreads(count);
        Frame.checkStatus(Native.lastErrorCode());
        return before;
    }

    /**
     * The bytes of native memory that arrays, graphs, optimisers and tapes hold on the host. What was dropped counts
     * until it is collected, and wrapped buffers do not count.
     */
    public static long memoryInUse() {
        return NativeRuntime.sdMemoryInUse();
    }

    /** In bytes, or 0 if there is no limit. */
    public static long memoryLimit() {
        return NativeRuntime.sdMemoryLimit();
    }

    /**
     * Limits {@link #memoryInUse}. A call that finds no room for an array, even after a garbage collection, throws an
     * {@link SdopsException}. 0, the default, sets no limit.
     */
    public static void setMemoryLimit(long bytes) {
        Frame.checkStatus(NativeRuntime.sdSetMemoryLimit(bytes));
    }

    /** The GPUs that can be used: none in a CPU build, or without a driver. */
    public static int deviceCount() {
        return Native.getAvailableDevices();
    }
}
