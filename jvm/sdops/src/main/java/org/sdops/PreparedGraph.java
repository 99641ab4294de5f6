package org.sdops;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;

/** A graph made ready for certain outputs and gradients. Many threads may run it at once. It outlives its graph. */
public final class PreparedGraph extends Resource {
    /** A run's arrays, by name. Closing it closes them all. */
    public record Results(Map<String, NDArray> outputs, Map<String, NDArray> gradients) implements AutoCloseable {
        @Override
        public void close() {
            outputs.values().forEach(NDArray::close);
            gradients.values().forEach(NDArray::close);
        }
    }

    private final List<String> outputs;
    private final List<String> gradients;

    PreparedGraph(long address, List<String> outputs, List<String> gradients) {
        super(new PointerHandle(address, Native::sdPreparedGraphDelete));
        this.outputs = outputs;
        this.gradients = gradients;
    }

    /** Feeds are the placeholders' arrays. They may also stand in for variables. */
    public Results run(Map<String, NDArray> feeds) {
        try (Frame frame = new Frame()) {
            Feeds fed = Feeds.of(frame, feeds);
            int count = outputs.size() + gradients.size();
            long room = frame.of(new long[count]);
            Frame.checkStatus(Native.sdPreparedGraphRun(
                    ((PointerHandle) enter(frame)).address, fed.names(), fed.arrays(), fed.count(), room, count));
            long[] results = Frame.readLongs(room, count);
            return new Results(named(outputs, results, 0), named(gradients, results, outputs.size()));
        }
    }

    /** Runs once, and lists the kernels that ran with the ops of each. The form of the text may change. */
    public String describePlan(Map<String, NDArray> feeds) {
        try (Frame frame = new Frame()) {
            Feeds fed = Feeds.of(frame, feeds);
            return Frame.readText(Native.describePlan(
                    ((PointerHandle) enter(frame)).address, fed.names(), fed.arrays(), fed.count()));
        }
    }

    private static Map<String, NDArray> named(List<String> names, long[] arrays, int first) {
        Map<String, NDArray> named = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            NDArray twin = named.put(names.get(i), new NDArray(arrays[first + i], null));
            if (twin != null) {
                twin.close();
            }
        }
        return Collections.unmodifiableMap(named);
    }
}
