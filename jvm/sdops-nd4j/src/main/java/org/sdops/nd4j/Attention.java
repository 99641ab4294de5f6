package org.sdops.nd4j;

import java.util.Arrays;
import java.util.List;
import org.sdops.Variable;

/**
 * dot_product_attention of queries, keys and values, each [batch, features, time] or with an axis of heads after the
 * batch. In the multi-head op, three projections [heads, size, features] and one [heads * size, out] follow. A mask
 * [batch, time] may come last.
 *
 * @param divisor of the scores
 */
record Attention(boolean projects, boolean hasHeads, double divisor) implements Formula {
    /** What ND4J takes off a masked score. */
    private static final double MASKED = 1e9;

    /** Null if sdops does not take these arrays or arguments. */
    static Attention of(boolean projects, View[] inputs, long[] i) {
        int operands = projects ? 7 : 3;
        if (inputs.length < operands || inputs.length > operands + 1 || i.length < 1 || i.length > 2) {
            return null;
        }
        long[][] shapes =
                Arrays.stream(inputs).map(view -> view.array().shape()).toArray(long[][]::new);
        int rank = shapes[0].length;
        boolean fits = (rank == 3 || rank == 4 && !projects)
                && shareLeadingAxes(shapes, 0, rank)
                && (!projects || shareLeadingAxes(shapes, 3, 3) && shapes[6].length == 2)
                && (inputs.length == operands
                        || Arrays.equals(shapes[operands], new long[] {shapes[1][0], shapes[1][rank - 1]}));
        if (!fits) {
            return null;
        }
        long size = projects ? shapes[4][1] : shapes[1][rank - 2];
        return new Attention(projects, projects || rank == 4, i[0] == 0 ? 1 : Math.sqrt(size));
    }

    /** Whether three arrays have the rank, and agree before their last two axes, where a product would broadcast. */
    private static boolean shareLeadingAxes(long[][] shapes, int first, int rank) {
        return Arrays.stream(shapes, first, first + 3)
                .allMatch(
                        shape -> shape.length == rank && Arrays.equals(shape, 0, rank - 2, shapes[first], 0, rank - 2));
    }

    @Override
    public Variable apply(List<Variable> inputs) {
        Variable scores =
                operand(inputs, 0).matmul(transposed(operand(inputs, 1))).div(divisor);
        if (inputs.size() > (projects ? 7 : 3)) {
            Variable offsets = inputs.get(inputs.size() - 1).sub(1).mul(MASKED).expandDims(1);
            scores = scores.add(hasHeads ? offsets.expandDims(1) : offsets);
        }
        Variable mixed = scores.softmax().matmul(operand(inputs, 2));
        if (!projects) {
            return transposed(mixed);
        }
        Variable joined = Formula.mergeAxes(mixed.permute(0, 2, 1, 3), 4, 2, 2);
        return joined.matmul(inputs.get(6)).permute(0, 2, 1);
    }

    /** The queries, keys or values after their projection, with time before the features. */
    private Variable operand(List<Variable> inputs, int index) {
        if (!projects) {
            return transposed(inputs.get(index));
        }
        // With the weights on the right, the products of all sequences and heads become one.
        Variable x = inputs.get(index).permute(0, 2, 1);
        Variable weights = inputs.get(3 + index);
        return x.matmul(Formula.mergeAxes(weights, 3, 0, 2).transpose())
                .apply("reshape", Formula.extents(x, 0, 2).concat(0, List.of(Formula.extents(weights, 0, 2))))
                .permute(0, 2, 1, 3);
    }

    private Variable transposed(Variable x) {
        return hasHeads ? x.permute(0, 1, 3, 2) : x.permute(0, 2, 1);
    }
}
