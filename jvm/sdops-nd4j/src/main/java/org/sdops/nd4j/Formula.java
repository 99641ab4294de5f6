package org.sdops.nd4j;

import java.util.List;
import org.sdops.AxisRange;
import org.sdops.Variable;

/** One of ND4J's ops in terms of sdops's, for any extents. Formulas that are equal share a prepared graph. */
interface Formula {
    /** The op's result, from its inputs in ND4J's order. */
    Variable apply(List<Variable> inputs);

    /** Reshapes an x of that rank, so that `count` axes from `first` on become one. */
    static Variable mergeAxes(Variable x, int rank, int first, int count) {
        Variable merged = extents(x, first, first + count).prod(true);
        return x.apply("reshape", extents(x, 0, first).concat(0, List.of(merged, extents(x, first + count, rank))));
    }

    /** A part of x's shape. */
    static Variable extents(Variable x, int begin, int end) {
        return x.shapeOf().get(AxisRange.range(begin, end));
    }
}
