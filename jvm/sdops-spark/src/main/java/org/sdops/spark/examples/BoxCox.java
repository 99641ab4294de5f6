package org.sdops.spark.examples;

import java.util.Arrays;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Scope;
import org.sdops.Variable;
import org.sdops.spark.GraphFitter;

/** Finds the Box-Cox power of each named column of a Parquet file, or of a CSV file with a header. */
public final class BoxCox {
    private BoxCox() {}

    /**
     * The negative log-likelihood of normal values after the transform. The mean and the deviation are variables too,
     * which makes it a sum over the rows.
     */
    public static Graph graph(int columns) {
        try (Scope scope = Scope.open()) {
            Graph graph = new Graph();
            Variable x = graph.placeholder("x", DataType.DOUBLE, -1, columns);
            Variable lambda = graph.variable("lambda", NDArray.ones(DataType.DOUBLE, columns));
            Variable mean = graph.variable("mean", NDArray.zeros(DataType.DOUBLE, columns));
            Variable logDeviation = graph.variable("logDeviation", NDArray.zeros(DataType.DOUBLE, columns));
            Variable score = x.pow(lambda).sub(1).div(lambda).sub(mean).div(logDeviation.exp());
            graph.setLosses(score.square()
                    .div(2)
                    .add(logDeviation)
                    .sub(lambda.sub(1).mul(x.log()))
                    .sum());
            return scope.keep(graph);
        }
    }

    public static Dataset<Row> read(SparkSession spark, String path) {
        return path.endsWith(".csv")
                ? spark.read().option("header", true).csv(path)
                : spark.read().parquet(path);
    }

    /** Each column's power. */
    public static double[] fit(Dataset<Row> data, String... columns) {
        try (Graph graph = graph(columns.length)) {
            if (!new GraphFitter(graph)
                    .feed("x", columns)
                    .maxIterations(500)
                    .fit(data)
                    .converged()) {
                throw new IllegalStateException("the fit did not converge");
            }
            try (NDArray lambda = graph.get("lambda").value()) {
                return lambda.toDoubleVector();
            }
        }
    }

    public static void main(String[] arguments) {
        if (arguments.length < 2) {
            throw new IllegalArgumentException("Usage: BoxCox FILE COLUMN...");
        }
        String[] columns = Arrays.copyOfRange(arguments, 1, arguments.length);
        try (SparkSession spark = SparkSession.builder().appName("Box-Cox").getOrCreate()) {
            double[] powers = fit(read(spark, arguments[0]), columns);
            for (int i = 0; i < columns.length; i++) {
                System.out.println(columns[i] + ": lambda = " + powers[i]);
            }
        }
    }
}
