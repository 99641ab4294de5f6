package org.sdops.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Variable;

/**
 * How a dataset's columns become a graph's feeds, by way of a row of doubles. It holds only plain values, so it travels
 * with any serialiser.
 */
final class Layout implements Serializable {
    private static final long serialVersionUID = 1L;

    static final int MOST_BATCH_VALUES = 1 << 28;

    private record Feed(String name, DataType type, boolean isVector, int first, int width) implements Serializable {}

    private final ArrayList<Source> sources = new ArrayList<>();
    private final ArrayList<Feed> feeds = new ArrayList<>();
    private int width;

    Layout(Graph graph, Map<String, List<String>> columns, Dataset<Row> data, int batchRows) {
        require(!columns.isEmpty(), "no placeholder is fed");
        columns.forEach((name, own) -> {
            int first = width;
            Variable placeholder = graph.get(name);
            for (String column : own) {
                Source source = Source.of(data, column, name, placeholder.dataType());
                sources.add(source);
                width += source.width();
            }
            boolean isVector =
                    placeholder.shape().filter(shape -> shape.length == 1).isPresent();
            require(
                    !isVector || width == first + 1,
                    "'" + name + "' is declared as a vector, so it takes one column of numbers, not " + own);
            feeds.add(new Feed(name, placeholder.dataType(), isVector, first, width - first));
        });
        require(
                (long) batchRows * width <= MOST_BATCH_VALUES,
                "a batch holds at most " + MOST_BATCH_VALUES + " values; lower batchRows");
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    /** The values in a row. */
    int width() {
        return width;
    }

    /** The fed columns, under names of their own. */
    Column[] columnsOf(Dataset<Row> data) {
        Column[] columns = new Column[sources.size()];
        Arrays.setAll(columns, i -> Source.named(data, sources.get(i).name()).as("fed" + i));
        return columns;
    }

    /** Copies a row of those columns to `values` from `at` on. Returns the first column that lacks a value, or null. */
    String read(Row row, double[] values, int at) {
        int next = at;
        for (int i = 0; i < sources.size(); i++) {
            Source source = sources.get(i);
            if (!source.read(row, i, values, next)) {
                return source.name();
            }
            next += source.width();
        }
        return null;
    }

    /** Call it in a scope. */
    Map<String, NDArray> feedsOf(double[] batch) {
        NDArray matrix = NDArray.create(batch, batch.length / width, width);
        Map<String, NDArray> arrays = new HashMap<>();
        for (Feed feed : feeds) {
            NDArray own = matrix.slice(1, feed.first, feed.width, 1).castTo(feed.type);
            arrays.put(feed.name, feed.isVector ? own.reshape(-1) : own);
        }
        return arrays;
    }
}
