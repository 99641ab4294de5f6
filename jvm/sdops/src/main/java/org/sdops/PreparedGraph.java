package org.sdops;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;

/** A graph made ready for certain outputs and gradients. Many threads may run it at once. It outlives its graph. */
public final class PreparedGraph extends Resource {
    /**
     * A run's arrays, by name. Asking either map for a name that was not prepared throws an {@link SdopsException}.
     * Closing the results closes all their arrays.
     */
    public record Results(Map<String, NDArray> outputs, Map<String, NDArray> gradients) implements AutoCloseable {
        public NDArray output(String name) {
            return outputs.get(name);
        }

        public NDArray gradient(String name) {
            return gradients.get(name);
        }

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
            return new Results(
                    new ResultMap("output", outputs, results, 0),
                    new ResultMap("gradient", gradients, results, outputs.size()));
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

    /**
     * Runs once, and gives the seconds that each op took, the slowest first. Ops that run together share an entry, such
     * as "matmul + add".
     */
    public Map<String, Double> profile(Map<String, NDArray> feeds) {
        try (Frame frame = new Frame()) {
            Feeds fed = Feeds.of(frame, feeds);
            String lines = Frame.readText(
                    Native.profile(((PointerHandle) enter(frame)).address, fed.names(), fed.arrays(), fed.count()));
            Map<String, Double> seconds = new LinkedHashMap<>();
            lines.lines()
                    .map(line -> line.split(" ", 2))
                    .map(parts -> Map.entry(parts[1], Double.valueOf(parts[0])))
                    .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                    .forEachOrdered(entry -> seconds.put(entry.getKey(), entry.getValue()));
            return seconds;
        }
    }
}
