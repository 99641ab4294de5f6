package org.sdops.nd4j.backend;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.common.config.ND4JSystemProperties;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueRandomGenerator;
import org.sdops.Sdops;
import org.sdops.internal.Frame;
import org.sdops.internal.NativeNd4j;

/**
 * The part of libnd4j's C API that ND4J's pure Java classes call: buffers, workspaces' memory, random generators and
 * threads. Ops do not come this way. A failure is an exception, so the error code is always 0.
 */
interface HostOps extends NativeOps {
    /** Puts an instance where ND4J looks for it. Its other methods throw an exception that names them. */
    static void install() {
        NativeOps ops = (NativeOps) Proxy.newProxyInstance(
                HostOps.class.getClassLoader(), new Class<?>[] {HostOps.class}, (proxy, method, arguments) -> {
                    if (method.isDefault()) {
                        return InvocationHandler.invokeDefault(proxy, method, arguments);
                    }
                    return switch (method.getName()) {
                        case "toString" -> "sdops";
                        case "hashCode" -> System.identityHashCode(proxy);
                        case "equals" -> proxy == arguments[0];
                        default -> throw Ops.missing("the native function " + method.getName());
                    };
                });
        // The holder would otherwise make an instance from a class's name, which a proxy does not have.
        String property = ND4JSystemProperties.INIT_NATIVEOPS_HOLDER;
        String before = System.setProperty(property, "false");
        try {
            NativeOpsHolder.getInstance().setDeviceNativeOps(ops);
        } finally {
            System.getProperties().compute(property, (key, now) -> before);
        }
    }

    @Override
    default int lastErrorCode() {
        return 0;
    }

    @Override
    default String lastErrorMessage() {
        return "";
    }

    @Override
    default OpaqueDataBuffer allocateDataBuffer(long elements, int type, boolean allocateBoth) {
        return HostBuffer.allocated(elements, DataType.fromInt(type));
    }

    @Override
    default OpaqueDataBuffer dbCreateExternalDataBuffer(long elements, int type, Pointer primary, Pointer special) {
        return HostBuffer.borrowing(primary, elements, DataType.fromInt(type));
    }

    @Override
    default Pointer dbPrimaryBuffer(OpaqueDataBuffer buffer) {
        return buffer.primaryBuffer();
    }

    @Override
    default int dbUseCount(OpaqueDataBuffer buffer) {
        return ((HostBuffer) buffer).useCount();
    }

    @Override
    default Pointer mallocHost(long bytes, int flags) {
        return new PagedPointer(HostMemory.allocateForWorkspace(bytes));
    }

    @Override
    default Pointer pointerForAddress(long address) {
        return new PagedPointer(address);
    }

    @Override
    default int freeHost(Pointer pointer) {
        HostMemory.freeForWorkspace(pointer.address());
        return 1;
    }

    @Override
    @SuppressWarnings("rawtypes")
    default LongPointer mmapFile(PointerPointer extra, String path, long bytes) {
        try (Frame frame = new Frame()) {
            return new LongPointer(1).put(Frame.checkPointer(NativeNd4j.mapFile(frame.of(path), bytes)));
        }
    }

    @Override
    @SuppressWarnings("rawtypes")
    default void munmapFile(PointerPointer extra, LongPointer mapping, long bytes) {
        NativeNd4j.unmapFile(mapping.get(0), bytes);
    }

    @Override
    default OpaqueRandomGenerator createRandomGenerator(long root, long node) {
        return new Generator(root, node);
    }

    @Override
    default void deleteRandomGenerator(OpaqueRandomGenerator generator) {}

    @Override
    default void setRandomGeneratorStates(OpaqueRandomGenerator generator, long root, long node) {
        ((Generator) generator).seed(root, node);
    }

    @Override
    default long getRandomGeneratorRootState(OpaqueRandomGenerator generator) {
        return ((Generator) generator).states().getFirst();
    }

    @Override
    default long getRandomGeneratorNodeState(OpaqueRandomGenerator generator) {
        return ((Generator) generator).states().getSecond();
    }

    @Override
    default float getRandomGeneratorNextFloat(OpaqueRandomGenerator generator) {
        return ((Generator) generator).draw(NativeNd4j::getRandomGeneratorNextFloat);
    }

    @Override
    default double getRandomGeneratorNextDouble(OpaqueRandomGenerator generator) {
        return getRandomGeneratorNextFloat(generator);
    }

    @Override
    default int getRandomGeneratorNextInt(OpaqueRandomGenerator generator) {
        return ((Generator) generator).draw(NativeNd4j::getRandomGeneratorNextInt);
    }

    @Override
    default long getRandomGeneratorNextLong(OpaqueRandomGenerator generator) {
        return ((Generator) generator).draw(NativeNd4j::getRandomGeneratorNextLong);
    }

    @Override
    default int ompGetMaxThreads() {
        return Sdops.threads();
    }

    @Override
    default int ompGetNumThreads() {
        return Sdops.threads();
    }

    @Override
    default void setOmpNumThreads(int threads) {
        Sdops.setLocalThreads(threads);
    }

    @Override
    default int getAvailableDevices() {
        return 0;
    }

    @Override
    default boolean isExperimentalEnabled() {
        return false;
    }

    @Override
    default String buildInfo() {
        return Nd4j.getBackend().buildInfo();
    }

    // These change nothing: an op's cost decides when threads pay, and sdops prints nothing.

    @Override
    default void setOmpMinThreads(int threads) {}

    @Override
    default void setElementThreshold(int elements) {}

    @Override
    default void setTADThreshold(int slices) {}

    @Override
    default void enableDebugMode(boolean on) {}

    @Override
    default void enableVerboseMode(boolean on) {}
}
