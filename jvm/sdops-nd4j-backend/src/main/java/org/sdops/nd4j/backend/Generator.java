package org.sdops.nd4j.backend;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.LongFunction;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.nativeblas.OpaqueRandomGenerator;
import org.nd4j.rng.NativeRandom;
import org.sdops.internal.Native;
import org.sdops.internal.NativeNd4j;

/** An OpaqueRandomGenerator in a direct buffer, so that it is freed with this object. */
final class Generator extends OpaqueRandomGenerator {
    private final ByteBuffer states = ByteBuffer.allocateDirect(2 * Long.BYTES).order(ByteOrder.nativeOrder());
    private final long start = Native.addressOf(states);

    Generator(long root, long node) {
        super(null);
        seed(root, node);
    }

    /** The generator behind one of ND4J's. */
    static Generator of(Random random) {
        if (random instanceof NativeRandom own && own.getStatePointer() instanceof Generator generator) {
            return generator;
        }
        throw new IllegalStateException(
                "A random op needs a NativeRandom, not a " + random.getClass().getName());
    }

    void seed(long root, long node) {
        draw(generator -> {
            NativeNd4j.setRandomGeneratorStates(generator, root, node);
            return null;
        });
    }

    /** The root and the node. */
    Pair<Long, Long> states() {
        return Pair.of(states.getLong(0), states.getLong(Long.BYTES));
    }

    /** `use` gets the native generator's address. */
    <T> T draw(LongFunction<T> use) {
        try {
            return use.apply(start);
        } finally {
            Reference.reachabilityFence(states);
        }
    }
}
