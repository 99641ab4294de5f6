package org.sdops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.Checks.assertHolds;
import static org.sdops.Checks.assertRefused;
import static org.sdops.Checks.vector;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The native tests have the numerics. These follow each setting and result across the binding. */
class FittingTest {
    private final Graph graph = new Graph();
    private final Variable mean = graph.variable("mean", NDArray.scalar(DataType.DOUBLE, 0));
    private final Variable errors = graph.placeholder("x", DataType.DOUBLE, -1).sub(mean);
    private final Map<String, NDArray> data = Map.of("x", vector(2, 4, 6));

    @Test
    void aFitReportsItsErrorsOrWhyItHasNone() {
        FitResult fit = Fitter.leastSquares(errors).fit(data);
        assertTrue(fit.converged());
        assertEquals(List.of("mean"), fit.variables());
        assertEquals(8, fit.loss(), 1e-12);
        assertEquals(0, fit.standardErrors("mean").rank());
        assertEquals(2 / Math.sqrt(3), fit.standardErrors("mean").getDouble(), 1e-12);
        assertEquals(4.0 / 3, fit.covariance().toDoubleMatrix()[0][0], 1e-12);
        assertRefused("not among the fitted", () -> fit.standardErrors("x"));

        Variable twin = errors.add(graph.variable("twin", vector(0))).square();
        assertRefused("singular", Fitter.maximizeLikelihood(twin).fit(data)::covariance);
        assertTrue(Fitter.maximizeLikelihood(twin).frozen("twin").fit(data).hasCovariance());
    }

    @Test
    void aCallbackStopsAFitAndWhatItThrowsUndoesIt() {
        Fitter fitter = Fitter.minimize(errors.cosh());
        Error thrown = new AssertionError();
        fitter.onProgress((iteration, loss) -> {
            assertTrue(mean.value().getDouble() > 0);
            throw thrown;
        });
        assertSame(thrown, assertThrows(Error.class, () -> fitter.fit(data)));
        assertHolds(mean.value(), 0);
        assertEquals(
                2,
                fitter.onProgress((iteration, loss) -> iteration < 2).fit(data).iterations());
        assertEquals(
                FitResult.Stop.ITERATION_LIMIT,
                fitter.maxIterations(0).fit(data).stop());
        assertTrue(fitter.gradientTolerance(1e3).fit(data).converged());
    }

    @Test
    void anOptimizerFollowsItsRuleAndItsCheckpoint(@TempDir Path folder) {
        Optimizer.Rule rule =
                Optimizer.Rule.adam(0.5).withBetas(0.5, 0.75).withEpsilon(3).withClipNorm(1);
        Optimizer optimizer = new Optimizer(errors, rule.withWeightDecay(1));
        assertEquals(12, optimizer.step(data));
        assertHolds(mean.value(), 0.125);
        optimizer.save(folder.resolve("checkpoint"));
        optimizer.setRate(9);
        optimizer.setFrozen("mean", true);
        assertRefused("frozen", () -> optimizer.step(data));
        optimizer.load(folder.resolve("checkpoint"));
        optimizer.step(data);
        assertEquals(0.1875, mean.value().getDouble(), 1e-15);
        assertEquals(List.of(2L, 0.5), List.of(optimizer.steps(), optimizer.rate()));

        NDArray w = vector(1, 2).requireGradient();
        Optimizer onTape = new Optimizer(Map.of("w", w), Optimizer.Rule.sgd(0.25, 0));
        NDArray logged = w.square();
        assertRefused("close or drop", () -> onTape.step(w.square()));
        logged.close();
        assertEquals(5, onTape.step(w.square()));
        assertHolds(w, 0.5, 1);
    }

    @Test
    void derivativesGoToSecondOrder() {
        NDArray x = vector(1, 2).requireGradient();
        assertHolds(x.pow(3).differentiate(x).differentiate(x), 6, 12);
        assertHolds(x.prod().hessian(x), 0, 1, 1, 0);
        assertHolds(x.prod().hessianTimes(x, vector(5, 7)), 7, 5);
        Variable loss = errors.square();
        List<String> names = List.of(
                loss.differentiate(mean).name(),
                loss.hessian(mean).name(),
                loss.hessianTimes(mean, mean.add(2)).name());
        assertArrayEquals(
                new double[] {-24, 6, 12},
                graph.prepare(names, List.of()).run(data).outputs().values().stream()
                        .mapToDouble(NDArray::getDouble)
                        .toArray());
    }

    @Test
    void aRowWithNoWeightIsNoObservation() {
        FitResult fit = Fitter.leastSquares(errors).weights(vector(1, 1, 0)).fit(data);
        assertEquals(3, mean.value().getDouble(), 1e-12);
        assertEquals(1, fit.standardErrors("mean").getDouble(), 1e-12);
    }

    @Test
    void theGraphSaysWhatTrains() {
        Variable loss = errors.sub(graph.constant("shift", NDArray.scalar(DataType.DOUBLE, 1)))
                .square();
        graph.setTrainable("me*", false);
        graph.setTrainable("shift", true);
        assertEquals(Variable.Training.FROZEN, mean.training());
        assertEquals(List.of("shift"), Fitter.minimize(loss).fit(data).variables());
        assertEquals(4, graph.get("shift").value().getDouble(), 1e-9);
    }

    @Test
    void randomArraysPickUpAtAnyStream() {
        RandomArrays random = new RandomArrays(-5);
        assertTrue(random.uniform(3, 4, DataType.FLOAT, 99).floor().eq(3).all().toBooleanVector()[0]);
        assertHolds(
                random.normal(1, 2, DataType.DOUBLE, 3),
                new RandomArrays(-5, 1).normal(1, 2, DataType.DOUBLE, 3).toDoubleVector());
        NDArray rows = NDArray.arange(DataType.DOUBLE, 0, 5, 1);
        List<Map<String, NDArray>> batches = random.batches(Map.of("x", rows, "y", rows.neg()), 3);
        NDArray order = batches.get(0)
                .get("x")
                .concat(0, List.of(batches.get(1).get("y").neg()));
        assertHolds(order, new RandomArrays(-5, 2).permutation(5).toDoubleVector());
        assertRefused("at least one row", () -> random.batches(data, 0));
    }
}
