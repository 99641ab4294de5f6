package org.sdops.internal;

import org.bytedeco.javacpp.annotation.Cast;
import org.bytedeco.javacpp.annotation.Platform;
import org.bytedeco.javacpp.annotation.Raw;

/** SdFit.h and what else training needs, in the same library as {@link Native}. */
@Platform(include = "jvm/Bridge.h")
public final class NativeFits {
    static {
        Native.load();
    }

    private NativeFits() {}

    public static native @Cast("SdArray*") long sdArrayArange(int type, double start, double limit, double step);

    public static native @Cast("SdArray*") long sdArrayLinspace(int type, double first, double last, long count);

    public static native @Cast("SdArray*") long sdArrayEye(int type, long size);

    public static native @Cast("SdArray*") long sdRandomUniform(
            long seed, long stream, int type, @Cast("Nd4jLong*") long extents, int rank, double low, double high);

    public static native @Cast("SdArray*") long sdRandomNormal(
            long seed, long stream, int type, @Cast("Nd4jLong*") long extents, int rank, double mean, double deviation);

    public static native @Cast("SdArray*") long sdRandomIntegers(
            long seed, long stream, int type, @Cast("Nd4jLong*") long extents, int rank, long low, long high);

    public static native @Cast("SdArray*") long sdRandomChoice(
            long seed, long stream, @Cast("SdArray*") long weights, long count, boolean replace);

    public static native @Cast("SdArray*") long sdRandomPermutation(long seed, long stream, long count);

    public static native int sdRandomBatches(
            long seed,
            long stream,
            @Cast("const char**") long names,
            @Cast("SdArray**") long arrays,
            int count,
            long rows,
            @Cast("SdArray**") long batches,
            int capacity);

    public static native int sdArrayDifferentiate(
            @Cast("SdArray*") long y, @Cast("SdArray**") long xs, int count, @Cast("SdArray**") long gradients);

    public static native @Cast("SdArray*") long sdArrayHessianTimes(
            @Cast("SdArray*") long y, @Cast("SdArray*") long x, @Cast("SdArray*") long vector);

    public static native @Cast("SdArray*") long sdArrayHessian(@Cast("SdArray*") long y, @Cast("SdArray*") long x);

    public static native int sdVariableDifferentiate(
            @Cast("SdVariable*") long y,
            @Cast("SdVariable**") long xs,
            int count,
            @Cast("SdVariable**") long gradients);

    public static native @Cast("SdVariable*") long sdVariableHessianTimes(
            @Cast("SdVariable*") long y, @Cast("SdVariable*") long x, @Cast("SdVariable*") long vector);

    public static native @Cast("SdVariable*") long sdVariableHessian(
            @Cast("SdVariable*") long y, @Cast("SdVariable*") long x);

    public static native int sdGraphSetTrainable(
            @Cast("SdGraph*") long graph, @Cast("const char*") long pattern, @Cast("bool") boolean trainable);

    public static native int sdGraphSetTrainingMode(@Cast("SdGraph*") long graph, @Cast("bool") boolean training);

    public static native int sdVariableTraining(@Cast("SdVariable*") long variable);

    public static native @Cast("SdOptimizer*") long sdOptimizerForGraph(
            @Cast("SdVariable*") long loss, @Cast("SdRule*") long rule);

    public static native @Cast("SdOptimizer*") long sdOptimizerForArrays(
            @Cast("const char**") long names, @Cast("SdArray**") long arrays, int count, @Cast("SdRule*") long rule);

    public static native void sdOptimizerDelete(@Cast("SdOptimizer*") long optimizer);

    public static native int sdOptimizerStep(
            @Cast("SdOptimizer*") long optimizer,
            @Cast("const char**") long names,
            @Cast("SdArray**") long arrays,
            int count,
            @Cast("double*") long loss);

    public static native int sdOptimizerStepOn(
            @Cast("SdOptimizer*") long optimizer, @Cast("SdArray*") long result, @Cast("double*") long loss);

    public static native long sdOptimizerSteps(@Cast("SdOptimizer*") long optimizer);

    public static native double sdOptimizerRate(@Cast("SdOptimizer*") long optimizer);

    public static native int sdOptimizerSetRate(@Cast("SdOptimizer*") long optimizer, double rate);

    public static native int sdOptimizerSetFrozen(
            @Cast("SdOptimizer*") long optimizer, @Cast("const char*") long name, @Cast("bool") boolean frozen);

    public static native int sdOptimizerSave(@Cast("SdOptimizer*") long optimizer, @Cast("const char*") long path);

    public static native int sdOptimizerLoad(@Cast("SdOptimizer*") long optimizer, @Cast("const char*") long path);

    public static native @Cast("SdFit*") long fitWithCalls(
            int goal,
            @Cast("SdVariable**") long terms,
            int termCount,
            @Cast("const char**") long names,
            @Cast("SdArray**") long arrays,
            int count,
            @Cast("const char**") long frozen,
            int frozenCount,
            long maxIterations,
            double tolerance,
            @Cast("SdArray*") long weights,
            @Cast("SdVariable*") long weightVariable,
            @Cast("bool") boolean reports,
            long rows,
            @Raw(withEnv = true) Object calls);

    public static native void sdFitDelete(@Cast("SdFit*") long fit);

    public static native double sdFitLoss(@Cast("SdFit*") long fit);

    public static native long sdFitIterations(@Cast("SdFit*") long fit);

    public static native int sdFitStop(@Cast("SdFit*") long fit);

    public static native int sdFitVariableCount(@Cast("SdFit*") long fit);

    public static native @Cast("const char*") long sdFitVariable(@Cast("SdFit*") long fit, int index);

    public static native @Cast("SdArray*") long sdFitCovariance(@Cast("SdFit*") long fit);

    public static native @Cast("SdArray*") long sdFitStandardErrors(
            @Cast("SdFit*") long fit, @Cast("const char*") long variable);
}
