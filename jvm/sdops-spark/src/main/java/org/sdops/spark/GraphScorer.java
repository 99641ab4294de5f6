package org.sdops.spark;

import static org.sdops.spark.Layout.require;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Scope;

/** Adds to a dataset what a graph, fitted or imported, gives for each row. */
public final class GraphScorer {
    private static final int FIRST_ROWS = 1024;

    private final Graph graph;
    private final Map<String, List<String>> columns = new LinkedHashMap<>();
    private int batchRows = 1024;

    /** Each call of {@link #score} takes the graph as it is then. */
    public GraphScorer(Graph graph) {
        this.graph = graph;
    }

    /** As {@link GraphFitter#feed}. */
    public GraphScorer feed(String placeholder, String... names) {
        require(names.length > 0, "'" + placeholder + "' needs at least one column");
        columns.put(placeholder, List.of(names));
        return this;
    }

    /** The most rows in one run of the graph: by default 1,024. */
    public GraphScorer batchRows(int rows) {
        require(rows > 0, "a batch needs at least one row, not " + rows);
        batchRows = rows;
        return this;
    }

    /**
     * The dataset with a new column, which has the output's part for each row. That is a double, a long or a boolean
     * if the part is one value, and else an array of them. It is null where a fed column is.
     */
    @SuppressWarnings("try")
    public Dataset<Row> score(Dataset<Row> data, String output, String column) {
        require(
                Stream.of(data.columns()).noneMatch(column::equalsIgnoreCase),
                "the dataset already has a column '" + column + "'");
        Layout layout = new Layout(graph, columns, data, batchRows);
        Column[] fed = layout.columnsOf(data);
        List<Row> sample = differentRows(data.select(fed).na().drop());
        DataType type;
        try (Scope scope = Scope.open()) {
            type = typeOf(Scores.tryOn(graph, output, layout, sample));
        }
        Broadcast<byte[]> file = JavaSparkContext.fromSparkContext(
                        data.sparkSession().sparkContext())
                .broadcast(graph.toBytes());
        int rowsInBatch = batchRows;
        MapPartitionsFunction<Row, Row> scoring = rows -> new Scores(rows, file.value(), output, layout, rowsInBatch);
        return data.select(functions.col("*"), functions.struct(fed))
                .mapPartitions(scoring, Encoders.row(data.schema().add(column, type)));
    }

    /** Equal rows would hide that rows mix. The whole dataset is searched only if its start has no others. */
    private static List<Row> differentRows(Dataset<Row> fed) {
        List<Row> first = fed.takeAsList(FIRST_ROWS);
        List<Row> different =
                first.stream().distinct().limit(Scores.SAMPLE_ROWS).toList();
        return different.size() > 1 || first.size() < FIRST_ROWS
                ? different
                : fed.distinct().takeAsList(Scores.SAMPLE_ROWS);
    }

    private static DataType typeOf(NDArray scores) {
        org.sdops.DataType own = scores.dataType();
        DataType value = own.isFloat()
                ? DataTypes.DoubleType
                : own == org.sdops.DataType.BOOL ? DataTypes.BooleanType : DataTypes.LongType;
        return scores.size(1) == 1 ? value : DataTypes.createArrayType(value, false);
    }
}
