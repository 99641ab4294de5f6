package org.sdops.internal;

import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Name;
import org.bytedeco.javacpp.annotation.Platform;

/** What ND4J's drop-in and back end call. The headers describe each function. */
@Platform(include = {"NativeOps.h", "jvm/Nd4jCalls.h", "jvm/Nd4jMemory.h"})
public final class NativeNd4j {
    static {
        Native.load();
    }

    private NativeNd4j() {}

    public static native @Cast("const char*") long dropInName(int index);

    public static native boolean dropInTakesNumber(int family, int number);

    public static native boolean hasNumber(int family, int number);

    public static native boolean runDropInCall(
            int index,
            @Cast("Nd4jPointer*") long arrays,
            int inputCount,
            int outputCount,
            @Cast("SdArguments*") long lists);

    public static native boolean runCustomCall(
            long hash,
            @Cast("Nd4jPointer*") long arrays,
            int inputCount,
            int outputCount,
            @Cast("SdArguments*") long lists,
            @Cast("OpaqueRandomGenerator*") long generator);

    public static native boolean runLegacyCall(
            int family,
            int number,
            boolean asDropIn,
            @Cast("Nd4jPointer*") long arrays,
            int inputCount,
            @Cast("SdArguments*") long lists,
            @Cast("OpaqueRandomGenerator*") long generator);

    public static native @Cast("const Nd4jLong*") long outputShapesOf(
            long hash, @Cast("Nd4jPointer*") long arrays, int inputCount, @Cast("SdArguments*") long lists);

    public static native boolean drawsRandomNumbers(long hash);

    public static native void setRandomGeneratorStates(
            @Cast("OpaqueRandomGenerator*") long generator, long root, long node);

    public static native float getRandomGeneratorNextFloat(@Cast("OpaqueRandomGenerator*") long generator);

    public static native int getRandomGeneratorNextInt(@Cast("OpaqueRandomGenerator*") long generator);

    public static native long getRandomGeneratorNextLong(@Cast("OpaqueRandomGenerator*") long generator);

    @Name("sd::reuseFreedBlocks")
    public static native void reuseFreedBlocks(long mostBytes);

    public static native @Cast("HostBlock*") long newHostBlock(long bytes, boolean hasZeros);

    public static native @Cast("std::byte*") long addressOfBlock(@Cast("HostBlock*") long block);

    public static native void deleteHostBlock(@Cast("HostBlock*") long block);

    public static native @Cast("void*") long mapFile(@Cast("const char*") long path, long bytes);

    @Name("munmap")
    public static native int unmapFile(@Cast("void*") long address, long bytes);

    public static native @Cast("SdArray*") long arrayFromNpy(@Cast("const uint8_t*") long bytes, long count);

    public static native @Cast("SdArray*") long arrayToNpy(
            @Cast("void*") long elements, @Cast("const Nd4jLong*") long shapeInfo);
}
