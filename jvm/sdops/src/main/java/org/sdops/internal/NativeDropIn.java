package org.sdops.internal;

import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Platform;

/** What the ND4J drop-in calls. jvm/DropIn.h describes each function. */
@Platform(include = "jvm/DropIn.h")
public final class NativeDropIn {
    static {
        Native.load();
    }

    private NativeDropIn() {}

    public static native @Cast("const char*") long dropInName(int index);

    public static native boolean dropInTakesNumber(int family, int number);

    public static native boolean runCustomCall(
            int index,
            @Cast("Nd4jPointer*") long arrays,
            int inputCount,
            int outputCount,
            @Cast("SdArguments*") long lists);

    public static native boolean runLegacyCall(
            int family,
            int number,
            @Cast("Nd4jPointer*") long arrays,
            int inputCount,
            @Cast("SdArguments*") long lists);
}
