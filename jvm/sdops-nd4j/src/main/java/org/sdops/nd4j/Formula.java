package org.sdops.nd4j;

import java.util.List;
import org.sdops.Arguments;
import org.sdops.Variable;

/** One of ND4J's ops in terms of sdops's, for any extents. Formulas that are equal share a prepared graph. */
interface Formula {
    /** The op's result, from its inputs in ND4J's order. */
    Variable apply(List<Variable> inputs);

    /** Reshapes an x of that rank, so that `count` axes from `first` on become one. */
    static Variable mergeAxes(Variable x, int rank, int first, int count) {
        Variable shape = x.shapeOf();
        Variable merged = shape.stridedSlice(new long[] {first}, new long[] {first + count}, new long[] {1})
                .prod(true);
        Variable before = shape.stridedSlice(new long[] {0}, new long[] {first}, new long[] {1});
        Variable after = shape.stridedSlice(new long[] {first + count}, new long[] {rank}, new long[] {1});
        return x.apply("reshape", Arguments.NONE, List.of(before.concat(0, List.of(merged, after))));
    }
}
