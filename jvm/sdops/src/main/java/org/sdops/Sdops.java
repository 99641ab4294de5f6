package org.sdops;

import org.sdops.internal.Frame;
import org.sdops.internal.Native;

/** Threads and devices. */
public final class Sdops {
    private Sdops() {}

    /** The most native threads that a call from this thread uses. */
    public static int threads() {
        return Native.ompGetMaxThreads();
    }

    /** Sets that number, for calls from this thread alone. */
    public static void setThreads(int count) {
        Native.lastErrorMessage();
        Native.setOmpNumThreads(count);
        Frame.checkStatus(Native.lastErrorCode());
    }

    /** The GPUs that can be used: none in a CPU build, or without a driver. */
    public static int deviceCount() {
        return Native.getAvailableDevices();
    }
}
