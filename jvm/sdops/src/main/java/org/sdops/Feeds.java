package org.sdops;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.sdops.internal.Frame;

/** Named arrays as the C API takes them: the addresses of two tables, which are valid while the frame is open. */
record Feeds(List<String> keys, long names, long arrays) {
    static Feeds of(Frame frame, Map<String, NDArray> named) {
        List<String> keys = List.copyOf(named.keySet());
        long[] arrays = keys.stream()
                .map(name -> Objects.requireNonNull(named.get(name), () -> "the array for '" + name + "' is null"))
                .mapToLong(array -> array.handleIn(frame).address())
                .toArray();
        return new Feeds(keys, frame.of(keys), frame.of(arrays));
    }

    int count() {
        return keys.size();
    }
}
