package org.sdops.spark.examples;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.sdops.DataType;
import org.sdops.FitResult;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Scope;
import org.sdops.Variable;
import org.sdops.spark.GraphFitter;

/**
 * Finds the Box-Cox power of each named column of a table. It is an example to copy, and its methods are no part of the
 * API.
 */
public final class BoxCox {
    /** Near the logarithm, which tames any tail, but clear of the formula's 0/0. */
    private static final double FIRST_POWER = 0.125;

    private static final int LONGEST_MESSAGE = 600;

    private BoxCox() {}

    /**
     * The negative log-likelihood of normal values after the transform. The mean and the deviation are variables too,
     * which makes it a sum over the rows.
     */
    public static Graph graph(int columns) {
        try (Scope scope = Scope.open()) {
            Graph graph = new Graph();
            Variable x = graph.placeholder("x", DataType.DOUBLE, -1, columns);
            Variable lambda = graph.variable(
                    "lambda", NDArray.zeros(DataType.DOUBLE, columns).addi(FIRST_POWER));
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

    /**
     * Each column's power. The fit sees (x / geometric mean)^(1 / s), where s is the deviation of log x. That has the
     * power times s, and is well scaled in any unit.
     */
    public static double[] fit(Dataset<Row> data, String... columns) {
        Stream.of(columns).forEach(name -> requirePositive(data, name));
        Column[] logs =
                Stream.of(columns).map(name -> functions.log(numbersIn(name))).toArray(Column[]::new);
        Row moments = data.select(Arrays.stream(logs)
                        .flatMap(log -> Stream.of(functions.avg(log), functions.stddev(log)))
                        .toArray(Column[]::new))
                .first();
        double[] spreads = new double[columns.length];
        Column[] scaled = new Column[columns.length];
        for (int i = 0; i < columns.length; i++) {
            spreads[i] = moments.isNullAt(2 * i + 1) ? 0 : moments.getDouble(2 * i + 1);
            if (!(spreads[i] > 0)) {
                throw new IllegalArgumentException("column '" + columns[i] + "' needs numbers that differ");
            }
            scaled[i] = functions
                    .exp(logs[i].minus(moments.getDouble(2 * i)).divide(spreads[i]))
                    .as("x" + i);
        }
        Dataset<Row> fed = data.select(scaled);
        try (Graph graph = graph(columns.length)) {
            FitResult result = new GraphFitter(graph)
                    .feed("x", fed.columns())
                    .tolerance(1e-8)
                    .minimize(fed);
            if (!result.converged()) {
                throw new IllegalArgumentException("the fit did not converge: " + result);
            }
            try (NDArray lambda = graph.get("lambda").value()) {
                return IntStream.range(0, columns.length)
                        .mapToDouble(i -> lambda.getDouble(i) / spreads[i])
                        .toArray();
            }
        }
    }

    private static Column numbersIn(String name) {
        return Tables.column(name).cast("double");
    }

    /** Spark sorts NaN above infinity. */
    private static void requirePositive(Dataset<Row> data, String name) {
        Column number = numbersIn(name);
        Column isBad = number.isNull().or(number.leq(0)).or(number.geq(Double.POSITIVE_INFINITY));
        for (Row bad : data.filter(isBad)
                .select(Tables.column(name).cast("string"), number)
                .takeAsList(1)) {
            String fault = bad.isNullAt(0)
                    ? "an empty cell"
                    : "'" + bad.getString(0) + "', which is "
                            + (!bad.isNullAt(1) && bad.getDouble(1) <= 0 ? "not positive" : "no finite number");
            throw new IllegalArgumentException("column '" + name + "' has " + fault
                    + "; Box-Cox needs a positive number, such as 1200.5, in each row");
        }
    }

    /** The lines to print. */
    static List<String> run(SparkSession spark, String... arguments) {
        Map<String, String> options = new HashMap<>();
        List<String> names = new ArrayList<>();
        for (String argument : arguments) {
            String[] option = argument.split("=", 2);
            if (argument.startsWith("--") && option.length == 2) {
                options.put(option[0].substring(2), option[1]);
            } else {
                names.add(argument);
            }
        }
        if (names.size() < 2) {
            throw new IllegalArgumentException(
                    "usage: BoxCox [--format=NAME] [--totals=false] [--OPTION=VALUE...] FILE COLUMN...");
        }
        String[] columns = names.stream().skip(1).distinct().toArray(String[]::new);
        boolean mayHaveTotals = !"false".equals(options.remove("totals"));
        Dataset<Row> table = Tables.read(spark, names.get(0), options, columns);
        long rows = table.count();
        if (rows == 0) {
            throw new IllegalArgumentException(
                    "the table has the columns " + Arrays.toString(columns) + ", but no rows");
        }
        if (mayHaveTotals) {
            Totals.refuse(table, columns);
        }
        double[] powers = fit(table, columns);
        return Stream.concat(
                        IntStream.range(0, columns.length).mapToObj(i -> columns[i] + ": lambda = " + powers[i]),
                        Stream.of("Fitted to " + rows + " rows"))
                .toList();
    }

    /** Spark wraps a reader's message in its own. */
    static String causeOf(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        String line = String.valueOf(cause.getMessage()).replaceAll("[\\p{Cntrl}\\s]+", " ");
        return line.length() > LONGEST_MESSAGE ? line.substring(0, LONGEST_MESSAGE) + "..." : line;
    }

    /**
     * {@code BoxCox [--format=NAME] [--totals=false] [--OPTION=VALUE...] FILE COLUMN...}. The other options go to
     * Spark's reader.
     */
    public static void main(String[] arguments) {
        try (SparkSession spark = SparkSession.builder().appName("Box-Cox").getOrCreate()) {
            // A task's failure comes back to be told in one line.
            spark.sparkContext().setLogLevel("OFF");
            run(spark, arguments).forEach(System.out::println);
        } catch (Exception failure) {
            System.err.println("BoxCox: " + causeOf(failure));
            System.exit(1);
        }
    }
}
