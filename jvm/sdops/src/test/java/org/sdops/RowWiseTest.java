package org.sdops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.sdops.AxisRange.all;
import static org.sdops.AxisRange.at;
import static org.sdops.Checks.assertRefused;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The sample is all ones, so only the structure can tell. */
class RowWiseTest {
    private static final Map<String, NDArray> SAMPLE = Map.of("x", NDArray.ones(DataType.DOUBLE, 3, 6));

    private static Variable outputOf(UnaryOperator<Variable> formula) {
        return formula.apply(new Graph().placeholder("x", DataType.DOUBLE, -1, 6));
    }

    private static Variable whole(Variable beside, long... values) {
        return beside.graph().constant("", NDArray.create(values));
    }

    private static Variable rows(Variable x) {
        return x.shapeOf().get(at(0));
    }

    private static Variable positions(Variable x) {
        return x.graph()
                .apply("range", whole(x, 0).reshape(), rows(x), whole(x, 1).reshape())
                .get(0);
    }

    private static Variable attention(Variable x) {
        Variable tokens = x.apply("reshape", rows(x).reshape(1).concat(0, List.of(whole(x, 3, 2))));
        Variable size = tokens.shapeOf().castTo(DataType.INT).get(at(2)).castTo(DataType.DOUBLE);
        return tokens.matmul(tokens.permute(0, 2, 1))
                .div(size.sqrt())
                .softmax()
                .matmul(tokens)
                .mean(1);
    }

    @TestFactory
    Stream<DynamicTest> takesWhatGivesEachRowItsOwnResult() {
        Map<String, UnaryOperator<Variable>> formulas = Map.of(
                "other axes", x -> x.softmax(1).div(x.max(true, 1)).cumsum(1),
                "attention", RowWiseTest::attention,
                "rows folded into tokens", x -> x.reshape(-1, 2).softmax().reshape(-1, 6),
                "rows along axis 1", x -> x.transpose().softmax(0).transpose(),
                "a look-up table", x -> whole(x, 5, 6, 7, 8).gather(x.castTo(DataType.LONG)),
                "chosen columns", x -> x.gather(whole(x, 4, 0), 1),
                "each row's own index",
                        x -> x.reshape(-1).gather(positions(x).mul(6).add(x.argMax(1))),
                "a constant for each row", x -> whole(x, 7).apply("broadcast_to", x.shapeOf()),
                "a column", x -> x.get(all(), at(2)));
        NDArray data = NDArray.linspace(DataType.DOUBLE, 0.1, 3.9, 30).reshape(5, 6);
        return formulas.entrySet().stream()
                .map(formula -> dynamicTest(formula.getKey(), () -> {
                    Variable output = outputOf(formula.getValue()).rename("z");
                    RowWise.require(output, SAMPLE);
                    PreparedGraph prepared = output.graph().prepare(List.of("z"), List.of());
                    UnaryOperator<NDArray> run =
                            x -> prepared.run(Map.of("x", x)).outputs().get("z");
                    assertArrayEquals(
                            run.apply(data.slice(0, 3, 1, 1)).toDoubleVector(),
                            run.apply(data).slice(0, 3, 1, 1).toDoubleVector(),
                            1e-12);
                }));
    }

    @TestFactory
    Stream<DynamicTest> refusesWhatDependsOnTheBatch() {
        List<Map.Entry<String, UnaryOperator<Variable>>> formulas = List.of(
                Map.entry(
                        "reduce_max depends on the other rows",
                        x -> x.div(x.max().maximum(100))),
                Map.entry(
                        "reduce_mean depends on the other rows",
                        x -> x.where(x.mean(0).lt(100), 0)),
                Map.entry("softmax depends on the other rows", x -> x.softmax(0).maximum(100)),
                Map.entry("cumsum depends on the other rows", x -> x.mul(0).cumsum(0)),
                Map.entry("depends on the other rows", x -> x.maximum(x.get(at(0)))),
                Map.entry("reverse depends on the other rows", x -> x.apply("reverse", Arguments.NONE.withI(0))),
                Map.entry("not in proportion", x -> x.matmul(x.transpose()).max(1)),
                Map.entry(
                        "the number of rows",
                        x -> x.div(rows(x).maximum(1_000_000).castTo(DataType.DOUBLE))),
                Map.entry("the number of rows", x -> x.where(rows(x).neq(57), 0)),
                Map.entry("the number of rows", x -> x.add(positions(x).gt(100).reshape(-1, 1))));
        return formulas.stream()
                .map(formula -> dynamicTest(
                        formula.getKey(),
                        () -> assertRefused(
                                formula.getKey(), () -> RowWise.require(outputOf(formula.getValue()), SAMPLE))));
    }

    @Test
    void refusesABadSample() {
        Variable output = outputOf(Variable::exp);
        assertRefused(
                "at least 3 rows", () -> RowWise.require(output, Map.of("x", NDArray.ones(DataType.DOUBLE, 2, 6))));
        assertRefused("'x' has no array", () -> RowWise.require(output, Map.of()));
    }
}
