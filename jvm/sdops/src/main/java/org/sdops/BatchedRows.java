package org.sdops;

import java.util.Map;

/**
 * Rows that a {@link Fitter} cannot have at once, such as a Spark dataset's. The fit is the one that it would be if it
 * had, or else it is refused.
 */
public interface BatchedRows {
    /**
     * One run of a graph over all the rows. Each batch is fed as the sample is, with a state under the name of the
     * input.
     *
     * @param graph for {@link Graph#fromBytes}. Passes through one graph share this array
     * @param input a placeholder, for a DOUBLE vector
     * @param output a DOUBLE vector, which is to be summed over the batches
     * @param states the graph runs once for each
     */
    record Pass(byte[] graph, String input, String output, double[][] states) {}

    /** The number of all rows. */
    long rows();

    /** A batch of at least 8 rows, from all over the data. Rows may repeat. */
    Map<String, NDArray> sample();

    /** For each of the pass's states, the sum of its output over all batches. */
    double[][] sum(Pass pass);
}
