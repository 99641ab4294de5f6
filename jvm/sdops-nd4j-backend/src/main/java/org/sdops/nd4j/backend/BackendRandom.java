package org.sdops.nd4j.backend;

import org.nd4j.linalg.cpu.nativecpu.rng.CpuNativeRandom;
import org.sdops.internal.NativeNd4j;

/** ND4J's random numbers. Single draws go straight to the generator, and spare the way through NativeOps. */
public final class BackendRandom extends CpuNativeRandom {
    public BackendRandom() {}

    public BackendRandom(long seed, long unusedCount) {
        super(seed);
    }

    @Override
    public int nextInt() {
        return Generator.of(this).draw(NativeNd4j::getRandomGeneratorNextInt);
    }

    @Override
    public long nextLong() {
        return Generator.of(this).draw(NativeNd4j::getRandomGeneratorNextLong);
    }

    @Override
    public float nextFloat() {
        return Generator.of(this).draw(NativeNd4j::getRandomGeneratorNextFloat);
    }

    @Override
    public double nextDouble() {
        return nextFloat();
    }
}
