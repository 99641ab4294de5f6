package org.sdops;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.sdops.internal.Frame;
import org.sdops.internal.NativeFits;

/**
 * Seeded arrays. Each call takes the next of the seed's streams, and its bits follow from those two numbers alone. So
 * {@code new RandomArrays(seed, epoch)} picks up anywhere.
 */
public final class RandomArrays {
    private final long seed;
    private final AtomicLong streams;

    /** Starts at stream 0. */
    public RandomArrays(long seed) {
        this(seed, 0);
    }

    /** Starts at that stream. */
    public RandomArrays(long seed, long stream) {
        this.seed = seed;
        streams = new AtomicLong(stream);
    }

    /** Floats from low up to high, which is left out. */
    public NDArray uniform(double low, double high, DataType type, long... shape) {
        try (Frame frame = new Frame()) {
            return new NDArray(
                    NativeFits.sdRandomUniform(
                            seed, streams.getAndIncrement(), type.number, frame.of(shape), shape.length, low, high),
                    null);
        }
    }

    /** Floats from the normal distribution. */
    public NDArray normal(double mean, double deviation, DataType type, long... shape) {
        try (Frame frame = new Frame()) {
            return new NDArray(
                    NativeFits.sdRandomNormal(
                            seed,
                            streams.getAndIncrement(),
                            type.number,
                            frame.of(shape),
                            shape.length,
                            mean,
                            deviation),
                    null);
        }
    }

    /** Integers from low up to high, which is left out. */
    public NDArray integers(long low, long high, DataType type, long... shape) {
        try (Frame frame = new Frame()) {
            return new NDArray(
                    NativeFits.sdRandomIntegers(
                            seed, streams.getAndIncrement(), type.number, frame.of(shape), shape.length, low, high),
                    null);
        }
    }

    /**
     * So many indices into a vector of weights, as LONG. Each is drawn with a chance in proportion to its weight, and
     * without replace at most once.
     */
    public NDArray choice(NDArray weights, long count, boolean replace) {
        try (Frame frame = new Frame()) {
            long address = weights.handleIn(frame).address();
            return new NDArray(
                    NativeFits.sdRandomChoice(seed, streams.getAndIncrement(), address, count, replace), null);
        }
    }

    /** 0 to count - 1, as LONG. */
    public NDArray permutation(long count) {
        return new NDArray(NativeFits.sdRandomPermutation(seed, streams.getAndIncrement(), count), null);
    }

    /** One epoch: the arrays' rows, shuffled alike, so many at a time. The last batch has the rest. */
    public List<Map<String, NDArray>> batches(Map<String, NDArray> data, long rows) {
        try (Frame frame = new Frame()) {
            Feeds fed = Feeds.of(frame, data);
            long most = data.values().stream()
                    .mapToLong(array -> array.rank() == 0 ? 0 : array.size(0))
                    .min()
                    .orElse(0);
            int capacity = Math.toIntExact(most / Math.max(rows, 1) + 1);
            long room = frame.of(new long[Math.multiplyExact(capacity, fed.count())]);
            int count = Frame.checkNumber(NativeFits.sdRandomBatches(
                    seed, streams.getAndIncrement(), fed.names(), fed.arrays(), fed.count(), rows, room, capacity));
            long[] arrays = Frame.readLongs(room, count * fed.count());
            List<Map<String, NDArray>> batches = new ArrayList<>();
            for (int first = 0; first < arrays.length; first += fed.count()) {
                Map<String, NDArray> batch = new LinkedHashMap<>();
                for (String name : fed.keys()) {
                    batch.put(name, new NDArray(arrays[first + batch.size()], null));
                }
                batches.add(Collections.unmodifiableMap(batch));
            }
            return Collections.unmodifiableList(batches);
        }
    }
}
