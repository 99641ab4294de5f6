package org.sdops.internal;

import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Name;
import org.bytedeco.javacpp.annotation.Platform;

/** SdRuntime.h and jvm/Runtime.h, in the same library as {@link Native}. */
@Platform(include = "jvm/Runtime.h")
public final class NativeRuntime {
    static {
        Native.load();
    }

    private NativeRuntime() {}

    public static native long sdMemoryInUse();

    public static native long sdMemoryLimit();

    public static native int sdSetMemoryLimit(long bytes);

    public static native int sdVariableRequireRowWise(
            @Cast("SdVariable*") long output,
            @Cast("const char**") long names,
            @Cast("SdArray**") long sample,
            int count);

    /** This thread's own setting, before the process's limit caps it. */
    @Name("omp_get_max_threads")
    public static native int localThreads();

    @Name("sd::roughMemoryInUse")
    static native long roughMemoryInUse();

    static native @Cast("bool") boolean retryAllocation(@Cast("const sd::AllocationRetry*") long retry);

    @Name("sd::setDiscardsOnFree")
    static native void setDiscardsOnFree(@Cast("bool") boolean on);

    /** Gives the C library's free pages back to the system. */
    @Name("malloc_trim")
    static native int trimHeap(long keptBytes);
}
