package org.sdops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.AxisRange.range;
import static org.sdops.Checks.assertRefused;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A fit to rows in batches is the fit to all of them at once, or is refused. */
@SuppressWarnings("try")
class BatchedFitTest {
    private static final int ROWS = 41;

    private static final class Model {
        final Graph graph = new Graph();
        final Variable x = graph.placeholder("x", DataType.DOUBLE, -1, 2);
        final Variable y = graph.placeholder("y", DataType.DOUBLE, -1);
        final Variable weight = graph.placeholder("weight", DataType.DOUBLE);
        final Variable w = graph.variable("w", NDArray.zeros(DataType.DOUBLE, 2));
        final Variable errors = x.matmul(w).sub(y);
        final Variable squares = errors.square();
        final Variable penalty = w.square().sum();
        final Variable group = y.gt(0).castTo(DataType.INT);
    }

    private static final class InMemory implements BatchedRows {
        final RandomArrays random = new RandomArrays(1);
        final NDArray x = random.normal(1, 2, DataType.DOUBLE, ROWS, 2);
        final Map<String, NDArray> all = Map.of(
                "x", x,
                "y", x.sum(1).add(random.normal(0, 3, DataType.DOUBLE, ROWS)),
                "weight", random.uniform(0, 3, DataType.DOUBLE, ROWS));
        final int batchRows;
        int passes;

        InMemory(int batchRows) {
            this.batchRows = batchRows;
        }

        @Override
        public long rows() {
            return ROWS;
        }

        @Override
        public Map<String, NDArray> sample() {
            return rowsFrom(0, 12);
        }

        Map<String, NDArray> rowsFrom(long first, long count) {
            Map<String, NDArray> some = new HashMap<>();
            all.forEach((name, array) -> some.put(name, array.get(range(first, first + count))));
            return some;
        }

        @Override
        public double[][] sum(Pass pass) {
            passes++;
            try (Scope scope = Scope.open()) {
                PreparedGraph prepared = Graph.fromBytes(pass.graph()).prepare(List.of(pass.output()), List.of());
                return Stream.of(pass.states())
                        .map(state -> {
                            NDArray sum = NDArray.scalar(DataType.DOUBLE, 0);
                            for (int first = 0; first < ROWS; first += batchRows) {
                                Map<String, NDArray> feeds = rowsFrom(first, batchRows);
                                feeds.put(pass.input(), NDArray.create(state));
                                sum = sum.add(prepared.run(feeds).outputs().get(pass.output()));
                            }
                            return sum.toDoubleVector();
                        })
                        .toArray(double[][]::new);
            }
        }
    }

    record Case(String note, Function<Model, Variable> loss) {
        @Override
        public String toString() {
            return note;
        }
    }

    static Stream<Case> losses() {
        return Stream.of(
                new Case("no sum", m -> m.squares),
                new Case("a mean", m -> m.squares.mean()),
                new Case("a penalty", m -> m.squares.sum().add(m.penalty.mul(10))),
                new Case("a penalty in each row", m -> m.squares.add(m.penalty).sum()),
                new Case(
                        "a mean and a sum",
                        m -> m.squares.mean().sqrt().add(m.errors.softplus().sum())),
                new Case("weights", m -> m.squares.mul(m.weight).sum().div(m.weight.sum())),
                new Case(
                        "shares as weights",
                        m -> m.squares.mul(m.weight.div(m.weight.sum())).sum()),
                new Case(
                        "over the count",
                        m -> m.squares.div(m.y.elementCount()).sum().add(m.penalty)),
                new Case(
                        "over an extent",
                        m -> m.squares
                                .sum()
                                .div(m.x.shapeOf().get(AxisRange.at(0)))
                                .add(m.penalty)),
                new Case(
                        "over a count of labels",
                        m -> m.squares.sum().div(m.y.gt(0).sum()).add(m.penalty)),
                new Case("a norm", m -> m.errors.norm2().add(m.penalty)),
                new Case(
                        "a product",
                        m -> m.errors
                                .matmul(m.errors)
                                .add(m.errors.matmul(m.x).square().sum())),
                new Case(
                        "a profile likelihood",
                        m -> m.errors.variance(false, true).log().mul(ROWS / 2.0)),
                new Case(
                        "scaled columns",
                        m -> m.x.sub(m.x.mean(0)).div(m.x.stdev(0)).matmul(m.w).squaredError(m.y)),
                new Case("groups", m -> m.w.gather(m.group).huberError(m.y, 4).mean()),
                new Case("labels", m -> m.x.matmul(m.w).add(m.weight).binaryCrossEntropy(m.weight.gt(1))),
                new Case("classes", m -> m.x.mul(m.w).crossEntropy(m.group).mean()),
                new Case(
                        "a shape as an input",
                        m -> m.squares.apply("reshape", m.y.shapeOf()).mean()));
    }

    @ParameterizedTest
    @MethodSource("losses")
    void isTheWholeFit(Case given) {
        for (int batchRows : new int[] {1, 10, ROWS}) {
            try (Scope scope = Scope.open()) {
                InMemory data = new InMemory(batchRows);
                Model whole = new Model();
                Model batched = new Model();
                FitResult expected =
                        Fitter.maximizeLikelihood(given.loss.apply(whole)).fit(data.all);
                FitResult actual =
                        Fitter.maximizeLikelihood(given.loss.apply(batched)).fit(data);
                assertTrue(expected.converged() && actual.converged(), expected + " and " + actual);
                assertEquals(expected.loss(), actual.loss(), 1e-9);
                assertArrayEquals(
                        whole.w.value().toDoubleVector(), batched.w.value().toDoubleVector(), 1e-9);
                // A sum that is divided by its count or its weight has no errors.
                boolean isAveraged = given.toString().matches("weights|over .*");
                assertEquals(!isAveraged, expected.hasCovariance());
                assertEquals(!isAveraged, actual.hasCovariance());
                assertTrue(isAveraged || actual.covariance().allClose(expected.covariance(), 1e-8, 1e-12));
            }
        }
    }

    @Test
    void leastSquaresAreTheWholeFitsToo() {
        InMemory data = new InMemory(7);
        Function<Model, Fitter> fitter =
                m -> Fitter.leastSquares(m.x.matmul(m.w.exp()).sub(m.y).mul(m.weight.div(m.weight.mean())));
        FitResult expected = fitter.apply(new Model()).fit(data.all);
        FitResult actual = fitter.apply(new Model()).fit(data);
        assertTrue(actual.converged());
        assertTrue(actual.standardErrors("w").allClose(expected.standardErrors("w"), 1e-9, 0));
    }

    @Test
    void weightsCountAsInTheWholeFit() {
        InMemory data = new InMemory(7);
        Function<Model, Fitter> fitter =
                m -> Fitter.leastSquares(m.errors).weights(m.weight.sub(1).relu());
        FitResult expected = fitter.apply(new Model()).fit(data.all);
        assertTrue(fitter.apply(new Model()).fit(data).covariance().allClose(expected.covariance(), 1e-9, 0));
        assertRefused(
                "as a placeholder",
                () -> Fitter.leastSquares(new Model().errors)
                        .weights(data.all.get("weight"))
                        .fit(data));
    }

    /** Years near 2000 are all but the column of ones, so that the plain Gram matrix loses the slope. */
    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void columnsThatNearlyAgreeAreToldApart(DataType type) {
        InMemory data = new InMemory(7);
        Function<Model, Variable> errors = m -> {
            Variable years = m.x.sum(1).add(type == DataType.FLOAT ? 2e3 : 2e9).castTo(type);
            Variable w = m.w.castTo(type);
            return years.mul(w.get(AxisRange.at(0))).add(w.get(AxisRange.at(1))).sub(m.y.castTo(type));
        };
        Model plain = new Model();
        double best = Fitter.leastSquares(plain.x
                        .sum(1)
                        .mul(plain.w.get(AxisRange.at(0)))
                        .add(plain.w.get(AxisRange.at(1)))
                        .sub(plain.y))
                .fit(data.all)
                .loss();
        for (Fitter fitter : List.of(
                Fitter.leastSquares(errors.apply(new Model())),
                Fitter.minimize(errors.apply(new Model()).square()))) {
            FitResult fit = fitter.fit(data);
            assertTrue(fit.converged(), fit.toString());
            assertEquals(1, fit.loss() / best, 1e-3);
        }
    }

    @Test
    void aMeanWithAPenaltyTakesOnePassForItsLossAndGradient() {
        InMemory data = new InMemory(7);
        Model model = new Model();
        Fitter.minimize(model.squares.mean().add(model.penalty))
                .maxIterations(0)
                .fit(data);
        assertEquals(1, data.passes);
    }

    static Stream<Case> mixtures() {
        return Stream.of(
                new Case("with rank 1", m -> m.errors.expandDims().sub(m.y).square()),
                new Case("not in proportion", m -> m.squares.get(AxisRange.from(1))),
                new Case("a term of its own", m -> m.squares.concat(0, List.of(m.w.square()))),
                new Case("takes reduce_max over the rows", m -> m.squares.max()),
                new Case("takes strided_slice over the rows", m -> m.squares.get(AxisRange.at(0))),
                // The factor of 0 hides them from any test of the loss's values.
                new Case(
                        "cumsum along the rows",
                        m -> m.squares.add(m.y.cumsum(0).mul(0))),
                new Case(
                        "reverse along the rows",
                        m -> m.squares.add(m.y.reverse().mul(0))),
                new Case(
                        "softmax along the rows",
                        m -> m.squares.add(m.errors.softmax().mul(0))),
                new Case(
                        "standardize along the rows",
                        m -> m.x.standardize(0).mul(0).add(m.w)),
                new Case(
                        "changes when a batch is split",
                        m -> m.x.transpose().reshape(-1, 2).matmul(m.w).squaredError(m.y)));
    }

    @ParameterizedTest
    @MethodSource("mixtures")
    void isRefused(Case given) {
        assertRefused(
                given.note, () -> Fitter.minimize(given.loss.apply(new Model())).fit(new InMemory(7)));
    }
}
