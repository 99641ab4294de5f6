package org.sdops.spark;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Limited-memory BFGS with a backtracking line search. Each evaluation is a Spark job, so it needs few of them. */
final class Lbfgs {
    private static final int HISTORY = 20;
    private static final int MOST_HALVINGS = 40;
    /** Armijo's condition: a step must gain this share of what the slope promises. */
    private static final double ENOUGH = 1e-4;

    record Result(double[] point, double value, int iterations, boolean converged) {}

    private record Sample(double[] point, double value, double[] gradient) {
        static Sample of(UnaryOperator<double[]> function, double[] point) {
            double[] result = function.apply(point);
            return new Sample(point, result[0], Arrays.copyOfRange(result, 1, result.length));
        }

        boolean isFinite() {
            return Double.isFinite(value) && Arrays.stream(gradient).allMatch(Double::isFinite);
        }
    }

    /** A move of the point, and the change of the gradient that came with it. */
    private record Step(double[] move, double[] change, double curvature) {}

    private Lbfgs() {}

    /** The function gives its value, followed by its gradient. */
    static Result minimize(UnaryOperator<double[]> function, double[] start, int maxIterations, double tolerance) {
        Sample best = Sample.of(function, start);
        if (!best.isFinite()) {
            throw new IllegalArgumentException("the loss or its gradient is not finite at the variables' first values");
        }
        Deque<Step> newestFirst = new ArrayDeque<>();
        for (int iteration = 0; ; iteration++) {
            boolean flat = Arrays.stream(best.gradient).allMatch(slope -> Math.abs(slope) <= tolerance);
            if (flat || iteration == maxIterations) {
                return new Result(best.point, best.value, iteration, flat);
            }
            Sample next = search(function, best, newtonStep(best.gradient, newestFirst));
            if (next == null && newestFirst.isEmpty()) {
                return new Result(best.point, best.value, iteration, false);
            }
            if (next == null) {
                newestFirst.clear();
                continue;
            }
            double[] move = plus(next.point, -1, best.point);
            double[] change = plus(next.gradient, -1, best.gradient);
            // Only a step that shows the loss to be convex keeps the next one pointing downhill.
            if (dot(move, change) > 0) {
                newestFirst.addFirst(new Step(move, change, dot(move, change)));
            } else {
                newestFirst.clear();
            }
            if (newestFirst.size() > HISTORY) {
                newestFirst.removeLast();
            }
            best = next;
        }
    }

    /** The gradient times the inverse Hessian that the steps suggest, by the two-loop recursion. */
    private static double[] newtonStep(double[] gradient, Deque<Step> newestFirst) {
        Step[] steps = newestFirst.toArray(new Step[0]);
        double[] weights = new double[steps.length];
        double[] result = gradient;
        for (int i = 0; i < steps.length; i++) {
            weights[i] = dot(steps[i].move, result) / steps[i].curvature;
            result = plus(result, -weights[i], steps[i].change);
        }
        double scale = steps.length == 0
                ? 1 / Math.sqrt(dot(gradient, gradient))
                : steps[0].curvature / dot(steps[0].change, steps[0].change);
        result = plus(new double[result.length], scale, result);
        for (int i = steps.length - 1; i >= 0; i--) {
            result = plus(result, weights[i] - dot(steps[i].change, result) / steps[i].curvature, steps[i].move);
        }
        return result;
    }

    /** Null if no step against the direction gains more than rounding hides. */
    private static Sample search(UnaryOperator<double[]> function, Sample from, double[] uphill) {
        double promised = dot(from.gradient, uphill);
        double size = 1;
        for (int halvings = 0; halvings < MOST_HALVINGS && size * promised > Math.ulp(from.value); halvings++) {
            Sample next = Sample.of(function, plus(from.point, -size, uphill));
            if (next.isFinite() && next.value < from.value - ENOUGH * size * promised) {
                return next;
            }
            size /= 2;
        }
        return null;
    }

    private static double dot(double[] a, double[] b) {
        return IntStream.range(0, a.length).mapToDouble(i -> a[i] * b[i]).sum();
    }

    private static double[] plus(double[] a, double factor, double[] b) {
        return IntStream.range(0, a.length)
                .mapToDouble(i -> a[i] + factor * b[i])
                .toArray();
    }
}
