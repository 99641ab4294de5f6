package org.sdops.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.PreparedGraph;
import org.sdops.Scope;
import org.sdops.Sdops;
import org.sdops.Variable;

/**
 * A graph's loss as a function of one vector that has all its float variables. It holds only plain values, so it
 * travels with any serialiser.
 */
@SuppressWarnings("try")
final class Objective implements Serializable {
    private static final long serialVersionUID = 1L;

    /** A run of a batch's columns, or of the vector. */
    private static final class Part implements Serializable {
        private static final long serialVersionUID = 1L;

        private final String name;
        private final DataType type;
        private final int first;
        private final int length;
        private final long[] shape;

        Part(Variable variable, List<Part> before, int length, long... shape) {
            name = variable.name();
            type = variable.dataType();
            first = end(before);
            this.length = length;
            this.shape = shape;
        }

        static int end(List<Part> parts) {
            return parts.isEmpty()
                    ? 0
                    : Math.addExact(parts.get(parts.size() - 1).first, parts.get(parts.size() - 1).length);
        }

        NDArray in(double[] point) {
            return NDArray.create(Arrays.copyOfRange(point, first, first + length))
                    .reshape(shape)
                    .castTo(type);
        }
    }

    private final byte[] file;
    private final ArrayList<String> losses = new ArrayList<>();
    private final ArrayList<Part> feeds = new ArrayList<>();
    private final ArrayList<Part> variables = new ArrayList<>();

    private Objective(byte[] file) {
        this.file = file;
    }

    /** Refuses, on the driver, what would fail in every task. */
    static Objective of(Graph graph, Map<String, List<String>> columns) {
        Objective objective = new Objective(graph.toBytes());
        try (Scope scope = Scope.open()) {
            graph.losses().forEach(loss -> objective.losses.add(loss.name()));
            columns.forEach((name, own) -> objective.feeds.add(new Part(graph.get(name), objective.feeds, own.size())));
            for (Variable variable : graph.variables()) {
                if (variable.type() == Variable.Type.VARIABLE
                        && variable.dataType().isFloat()) {
                    NDArray value = variable.value();
                    objective.variables.add(
                            new Part(variable, objective.variables, Math.toIntExact(value.length()), value.shape()));
                }
            }
            if (objective.variables.isEmpty()) {
                throw new IllegalArgumentException("the graph has no float variable to fit");
            }
        }
        objective.sumOver(List.of(new double[Part.end(objective.feeds)]).iterator(), objective.start(graph));
        return objective;
    }

    double[] start(Graph graph) {
        try (Scope scope = Scope.open()) {
            return variables.stream()
                    .flatMapToDouble(
                            part -> Arrays.stream(graph.get(part.name).value().toDoubleVector()))
                    .toArray();
        }
    }

    void store(Graph graph, double[] point) {
        try (Scope scope = Scope.open()) {
            variables.forEach(part -> graph.get(part.name).setValue(part.in(point)));
        }
    }

    /** The batches' loss, followed by its gradient. In a task, it uses as many native threads as the task has cores. */
    double[] sumOver(Iterator<double[]> batches, double[] point) {
        int threadsBefore = Sdops.threads();
        try (Scope scope = Scope.open()) {
            if (TaskContext.get() != null) {
                Sdops.setThreads(TaskContext.get().cpus());
            }
            PreparedGraph prepared = Graph.fromBytes(file)
                    .prepare(losses, variables.stream().map(part -> part.name).toList());
            Map<String, NDArray> values = new HashMap<>();
            variables.forEach(part -> values.put(part.name, part.in(point)));
            double[] sums = new double[1 + point.length];
            batches.forEachRemaining(batch -> addTo(sums, evaluate(prepared, values, batch, point.length)));
            return sums;
        } finally {
            Sdops.setThreads(threadsBefore);
        }
    }

    private double[] evaluate(PreparedGraph prepared, Map<String, NDArray> values, double[] batch, int length) {
        try (Scope scope = Scope.open()) {
            int width = Part.end(feeds);
            NDArray matrix = NDArray.create(batch, batch.length / width, width);
            for (Part feed : feeds) {
                NDArray own = matrix.slice(1, feed.first, feed.length, 1);
                values.put(feed.name, feed.type == DataType.DOUBLE ? own : own.castTo(feed.type));
            }
            PreparedGraph.Results results = prepared.run(values);
            double[] terms = new double[1 + length];
            losses.forEach(loss -> terms[0] +=
                    results.outputs().get(loss).castTo(DataType.DOUBLE).sum().getDouble());
            variables.forEach(part -> System.arraycopy(
                    results.gradients().get(part.name).toDoubleVector(), 0, terms, 1 + part.first, part.length));
            return terms;
        }
    }

    static double[] addTo(double[] sums, double[] terms) {
        Arrays.setAll(sums, i -> sums[i] + terms[i]);
        return sums;
    }
}
