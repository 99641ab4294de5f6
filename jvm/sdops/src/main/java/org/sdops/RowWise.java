package org.sdops;

import java.util.Map;
import org.sdops.internal.Frame;
import org.sdops.internal.NativeRuntime;

/** A check for programs that run a graph on rows in batches. */
public final class RowWise {
    private RowWise() {}

    /**
     * Refuses an output whose part for one row depends on the other rows of a batch, on their number, or on the row's
     * position. Each node is checked by itself, so the sample's values cannot hide that.
     *
     * @param sample at least 3 rows for each placeholder, along axis 0
     */
    public static void require(Variable output, Map<String, NDArray> sample) {
        try (Frame frame = new Frame()) {
            Feeds fed = Feeds.of(frame, sample);
            Frame.checkStatus(NativeRuntime.sdVariableRequireRowWise(
                    output.addressIn(frame), fed.names(), fed.arrays(), fed.count()));
        }
    }
}
