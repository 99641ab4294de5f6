package org.sdops.internal;

import java.io.InputStream;
import java.nio.Buffer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Const;
import org.bytedeco.javacpp.annotation.CriticalRegion;
import org.bytedeco.javacpp.annotation.Name;
import org.bytedeco.javacpp.annotation.Platform;
import org.bytedeco.javacpp.annotation.Properties;
import org.bytedeco.javacpp.annotation.Raw;

/** The C API. Pointers are plain addresses, so that a call makes no object. */
@Properties({
    @Platform(
            include = {"jvm/Bridge.h", "jvm/BuiltInCalls.h", "jvm/Runtime.h"},
            library = "jnisdops",
            preload = {"gomp@.1", "hwy@.1", "hwy_contrib@.1"}),
    // The library in the CUDA jar wins where that jar is present.
    @Platform(extension = "-cuda")
})
public final class Native {
    static {
        try {
            Loader.load();
        } catch (UnsatisfiedLinkError error) {
            throw (UnsatisfiedLinkError) new UnsatisfiedLinkError(LoadFailure.explain(error)).initCause(error);
        }
        sdSetThreadLimit(Math.min(Runtime.getRuntime().availableProcessors(), sdThreadLimit()));
        collectBeforeRefusing();
    }

    private Native() {}

    /** Calling any method loads the library. */
    static void load() {}

    /** For a direct buffer at position 0. */
    public static native long addressOf(@Raw(withEnv = true) Buffer buffer);

    @Raw(withEnv = true)
    private static native void collectBeforeRefusing();

    private static native int sdThreadLimit();

    public static native int sdSetThreadLimit(int count);

    public static native int requireOp(@Cast("const char*") long name);

    public static native int evaluateBuiltIn(
            int op,
            @Cast("SdArray**") long inputs,
            int inputCount,
            @Cast("Nd4jLong*") long words,
            int wordCount,
            @Cast("SdArray**") long outputs,
            int capacity);

    public static native int addBuiltInNode(
            int op,
            @Cast("SdVariable**") long inputs,
            int inputCount,
            @Cast("Nd4jLong*") long words,
            int wordCount,
            @Cast("SdVariable**") long outputs,
            int capacity);

    public static native @Cast("SdArray*") long numberForBuiltIn(
            int op, @Cast("void*") long value, int type, int besideType);

    public static native @Cast("const char*") long elementsAsText(@Cast("SdArray*") long array);

    public static native int allClose(
            @Cast("SdArray*") long array, @Cast("SdArray*") long other, double relative, double absolute);

    public static native @Cast("const char*") long profile(
            @Cast("SdPreparedGraph*") long prepared,
            @Cast("const char**") long feedNames,
            @Cast("SdArray**") long feeds,
            int feedCount);

    public static native @Cast("SdGraph*") long loadFromStream(
            @Raw(withEnv = true) InputStream stream, @Raw(withEnv = true) Object room, int format);

    public static native @Cast("const char*") long describePlan(
            @Cast("SdPreparedGraph*") long prepared,
            @Cast("const char**") long feedNames,
            @Cast("SdArray**") long feeds,
            int feedCount);

    public static native int lastErrorCode();

    public static native @Cast("const char*") long lastErrorMessage();

    public static native @Cast("const char*") long getAllCustomOps();

    public static native int getAvailableDevices();

    public static native int ompGetMaxThreads();

    public static native void setOmpNumThreads(int threads);

    public static native int execCustomOp(
            @Cast("Nd4jPointer*") long extra,
            long hash,
            @Cast("Nd4jPointer*") long inputs,
            @Cast("Nd4jPointer*") long inputShapes,
            int inputCount,
            @Cast("Nd4jPointer*") long outputs,
            @Cast("Nd4jPointer*") long outputShapes,
            int outputCount,
            @Cast("double*") long t,
            int tCount,
            @Cast("Nd4jLong*") long i,
            int iCount,
            @Cast("bool*") long b,
            int bCount,
            boolean inPlace);

    public static native long getResultWrapperSize(@Cast("OpaqueResultWrapper*") long wrapper);

    public static native @Cast("void*") long getResultWrapperPointer(@Cast("OpaqueResultWrapper*") long wrapper);

    public static native void deleteResultWrapper(@Cast("void*") long wrapper);

    public static native @Cast("SdArray*") long sdArrayAllocate(@Cast("Nd4jLong*") long shape, int device);

    public static native @Cast("SdArray*") long sdArrayWrap(
            @Cast("void*") long data, @Cast("Nd4jLong*") long shape, int device);

    public static native @Cast("SdArray*") long sdArrayNumberFor(
            long hash, @Cast("void*") long value, int type, int besideType);

    public static native void sdArrayDelete(@Cast("SdArray*") long array);

    public static native @Cast("void*") long sdArrayData(@Cast("SdArray*") long array);

    public static native @Cast("Nd4jLong*") long sdArrayShapeInfo(@Cast("SdArray*") long array);

    public static native int sdArrayDevice(@Cast("SdArray*") long array);

    public static native @Cast("SdArray*") long sdArrayTo(@Cast("SdArray*") long array, int device);

    public static native @Cast("SdArray*") long sdArrayDup(@Cast("SdArray*") long array, byte order);

    public static native @Cast("SdArray*") long sdArrayLoad(@Cast("const char*") long path);

    public static native int sdArraySave(@Cast("SdArray*") long array, @Cast("const char*") long path);

    public static native @Cast("SdArray*") long sdArrayPermute(
            @Cast("SdArray*") long array, @Cast("int*") long axes, int count);

    public static native @Cast("SdArray*") long sdArraySlice(
            @Cast("SdArray*") long array, int axis, long first, long count, long step);

    public static native @Cast("SdArray*") long sdArrayReshape(
            @Cast("SdArray*") long array, @Cast("Nd4jLong*") long extents, int rank);

    public static native @Cast("SdArray*") long sdArrayBroadcastTo(
            @Cast("SdArray*") long array, @Cast("Nd4jLong*") long extents, int rank);

    public static native int sdArrayRequireGradient(@Cast("SdArray*") long array);

    public static native boolean sdArrayIsTracked(@Cast("SdArray*") long array);

    public static native @Cast("SdArray*") long sdArrayDetach(@Cast("SdArray*") long array);

    public static native int sdArrayBackward(@Cast("SdArray*") long loss);

    public static native @Cast("SdArray*") long sdArrayGradient(@Cast("SdArray*") long array);

    public static native int sdEvaluate(
            long hash,
            @Cast("SdArray**") long inputs,
            int inputCount,
            @Cast("SdArguments*") long arguments,
            @Cast("bool") boolean views,
            @Cast("SdArray**") long outputs,
            int capacity);

    public static native int sdExecute(
            long hash,
            @Cast("SdArray**") long inputs,
            int inputCount,
            @Cast("SdArray**") long outputs,
            int outputCount,
            @Cast("SdArguments*") long arguments);

    public static native @Cast("SdGraph*") long sdGraphCreate();

    public static native void sdGraphDelete(@Cast("SdGraph*") long graph);

    public static native @Cast("SdVariable*") long sdGraphPlaceholder(
            @Cast("SdGraph*") long graph,
            @Cast("const char*") long name,
            int type,
            @Cast("Nd4jLong*") long extents,
            int rank);

    public static native @Cast("SdVariable*") long sdGraphVariable(
            @Cast("SdGraph*") long graph, @Cast("const char*") long name, @Cast("SdArray*") long value);

    public static native @Cast("SdVariable*") long sdGraphConstant(
            @Cast("SdGraph*") long graph, @Cast("const char*") long name, @Cast("SdArray*") long value);

    public static native int sdGraphApply(
            @Cast("SdGraph*") long graph,
            @Cast("const char*") long op,
            @Cast("SdVariable**") long inputs,
            int inputCount,
            @Cast("SdArguments*") long arguments,
            @Cast("SdVariable**") long outputs,
            int capacity);

    public static native @Cast("SdGraph*") long sdGraphCreateBody(
            @Cast("SdGraph*") long graph,
            @Cast("const char*") long op,
            @Cast("SdVariable**") long inputs,
            int inputCount,
            int states);

    public static native int sdGraphApplyBodies(
            @Cast("SdGraph*") long graph,
            @Cast("const char*") long op,
            @Cast("SdVariable**") long inputs,
            int inputCount,
            int states,
            @Cast("SdGraph**") long bodies,
            @Cast("SdVariable**") long results,
            int resultCount,
            @Cast("SdVariable**") long outputs,
            int capacity);

    public static native int sdGraphSetLoopLimit(@Cast("SdGraph*") long graph, long turns);

    public static native int sdGraphSetBFloat16Products(@Cast("SdGraph*") long graph, @Cast("bool") boolean allowed);

    public static native @Cast("SdVariable*") long sdGraphFind(
            @Cast("SdGraph*") long graph, @Cast("const char*") long name);

    public static native int sdGraphVariables(
            @Cast("SdGraph*") long graph, @Cast("SdVariable**") long variables, int capacity);

    public static native int sdGraphInputs(
            @Cast("SdGraph*") long graph, @Cast("SdVariable**") long inputs, int capacity);

    public static native int sdGraphOutputs(
            @Cast("SdGraph*") long graph, @Cast("SdVariable**") long outputs, int capacity);

    public static native int sdGraphLosses(
            @Cast("SdGraph*") long graph, @Cast("SdVariable**") long losses, int capacity);

    public static native int sdGraphTo(@Cast("SdGraph*") long graph, int device);

    public static native int sdGraphDevice(@Cast("SdGraph*") long graph);

    public static native @Cast("bool") boolean sdGraphHas(@Cast("SdGraph*") long graph, @Cast("const char*") long name);

    public static native int sdGraphSetOutputs(
            @Cast("SdGraph*") long graph, @Cast("const char**") long names, int count);

    public static native int sdGraphSetLosses(
            @Cast("SdGraph*") long graph, @Cast("const char**") long names, int count);

    public static native void sdVariableDelete(@Cast("SdVariable*") long variable);

    public static native @Cast("const char*") long sdVariableName(@Cast("SdVariable*") long variable);

    public static native int sdVariableRename(@Cast("SdVariable*") long variable, @Cast("const char*") long name);

    public static native int sdVariableType(@Cast("SdVariable*") long variable);

    public static native int sdVariableDataType(@Cast("SdVariable*") long variable);

    public static native int sdVariableExtents(
            @Cast("SdVariable*") long variable, @Cast("Nd4jLong*") long extents, int capacity);

    public static native @Cast("SdArray*") long sdVariableValue(@Cast("SdVariable*") long variable);

    public static native int sdVariableSetValue(@Cast("SdVariable*") long variable, @Cast("SdArray*") long value);

    public static native @Cast("SdPreparedGraph*") long sdGraphPrepare(
            @Cast("SdGraph*") long graph,
            @Cast("const char**") long outputs,
            int outputCount,
            @Cast("const char**") long gradients,
            int gradientCount,
            @Cast("const char**") long losses,
            int lossCount,
            boolean fuse);

    public static native int sdPreparedGraphRun(
            @Cast("SdPreparedGraph*") long prepared,
            @Cast("const char**") long feedNames,
            @Cast("SdArray**") long feeds,
            int feedCount,
            @Cast("SdArray**") long results,
            int resultCount);

    public static native void sdPreparedGraphDelete(@Cast("SdPreparedGraph*") long prepared);

    public static native @Cast("SdGraph*") long sdGraphLoad(@Cast("const char*") long path);

    public static native @Cast("SdGraph*") long sdGraphFromBytesAs(@Cast("void*") long bytes, long length, int format);

    public static native int sdGraphSave(@Cast("SdGraph*") long graph, @Cast("const char*") long path);

    public static native @Cast("OpaqueResultWrapper*") long sdGraphToBytesAs(@Cast("SdGraph*") long graph, int format);

    public static native long strlen(@Cast("const char*") long text);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(@Cast("void*") long target, @Const boolean[] source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(boolean[] target, @Cast("void*") long source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(@Cast("void*") long target, @Const byte[] source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(byte[] target, @Cast("void*") long source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(@Cast("void*") long target, @Const short[] source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(@Cast("void*") long target, @Const int[] source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(int[] target, @Cast("void*") long source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(@Cast("void*") long target, @Const long[] source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(long[] target, @Cast("void*") long source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(@Cast("void*") long target, @Const float[] source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(float[] target, @Cast("void*") long source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(@Cast("void*") long target, @Const double[] source, long bytes);

    @CriticalRegion
    @Name("memcpy")
    public static native void copy(double[] target, @Cast("void*") long source, long bytes);
}
