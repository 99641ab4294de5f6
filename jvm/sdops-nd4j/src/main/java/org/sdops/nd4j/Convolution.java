package org.sdops.nd4j;

import java.util.List;
import org.sdops.Arguments;
import org.sdops.Variable;

/**
 * conv1d of x, the weights [kernel, in, out] and perhaps a bias, as im2col and a product.
 *
 * @param padding before the sequence
 * @param mode 0 for a window wherever one fits, or SAME or CAUSAL, which have one for each stride
 */
record Convolution(long kernel, long stride, long padding, long dilation, long mode, boolean channelsLast)
        implements Formula {
    private static final int SAME = 1;
    private static final int CAUSAL = 2;

    /** Null if sdops does not take these arrays or arguments. */
    static Convolution of(View[] inputs, long[] i) {
        if (inputs.length < 2 || inputs.length > 3 || i.length < 5 || i[1] < 1 || i.length > 6 && i[6] != 0) {
            return null;
        }
        long[] x = inputs[0].array().shape();
        long[] weights = inputs[1].array().shape();
        if (x.length != 3
                || weights.length != 3
                || weights[0] != i[0]
                || inputs.length > 2 && inputs[2].array().length() != weights[2]) {
            return null;
        }
        boolean channelsLast = i.length > 5 && i[5] != 0;
        long reach = (i[0] - 1) * i[3];
        long pastLastStride = (x[channelsLast ? 1 : 2] - 1) % i[1];
        long padding = i[4] == SAME ? (reach - pastLastStride) / 2 : i[4] == CAUSAL ? reach : i[2];
        return new Convolution(i[0], i[1], padding, i[3], i[4], channelsLast);
    }

    @Override
    public Variable apply(List<Variable> inputs) {
        Variable x = channelsLast ? inputs.get(0).permute(0, 2, 1) : inputs.get(0);
        Arguments window = Arguments.NONE.withI(1, kernel, 1, stride, 0, padding, 1, dilation, mode);
        // With the weights on the right, the batch's products become one: [batch, windows, kernel * in] times those.
        Variable columns = x.expandDims(2).apply("im2col", window).permute(0, 5, 2, 4, 3, 1);
        Variable result = Formula.mergeAxes(columns, 6, 2, 4).matmul(Formula.mergeAxes(inputs.get(1), 3, 0, 2));
        if (inputs.size() > 2) {
            result = result.add(inputs.get(2).reshape(-1));
        }
        return channelsLast ? result : result.permute(0, 2, 1);
    }
}
