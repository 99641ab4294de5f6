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
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.UserDefinedType;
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

    private record Source(String name, boolean isArray, int width) implements Serializable {}

    private record Feed(String name, DataType type, boolean isVector, int first, int width) implements Serializable {}

    private final ArrayList<Source> sources = new ArrayList<>();
    private final ArrayList<Feed> feeds = new ArrayList<>();
    private int width;

    Layout(Graph graph, Map<String, List<String>> columns, Dataset<Row> data, int batchRows) {
        require(!columns.isEmpty(), "no placeholder is fed");
        columns.forEach((name, own) -> {
            int first = width;
            own.forEach(column -> add(data, column));
            Variable placeholder = graph.get(name);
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

    /** A column's own name may have dots. Any other is Spark's to resolve, as a field of a struct is. */
    private static Column named(Dataset<Row> data, String name) {
        return data.col(Arrays.asList(data.columns()).contains(name) ? "`" + name.replace("`", "``") + "`" : name);
    }

    private void add(Dataset<Row> data, String name) {
        Column column = named(data, name);
        Object type = data.select(column).schema().fields()[0].dataType();
        require(
                !(type instanceof UserDefinedType),
                "column '" + name + "' is no number or array; for a vector, there is vector_to_array");
        int length = 1;
        if (type instanceof ArrayType) {
            List<Row> first = data.filter(column.isNotNull())
                    .select(functions.size(column))
                    .takeAsList(1);
            length = first.isEmpty() ? 1 : first.get(0).getInt(0);
            require(length > 0, "column '" + name + "' has an empty array");
        }
        sources.add(new Source(name, type instanceof ArrayType, length));
        width += length;
    }

    /** The values in a row. */
    int width() {
        return width;
    }

    /** The fed columns, as doubles or arrays of them, under names of their own. */
    Column[] columnsOf(Dataset<Row> data) {
        Column[] columns = new Column[sources.size()];
        Arrays.setAll(
                columns,
                i -> named(data, sources.get(i).name)
                        .cast(sources.get(i).isArray ? "array<double>" : "double")
                        .as("fed" + i));
        return columns;
    }

    /** Copies a row of those columns to `values` from `at` on. Returns the first column that lacks a value, or null. */
    String read(Row row, double[] values, int at) {
        int next = at;
        for (int i = 0; i < sources.size(); i++) {
            Source source = sources.get(i);
            if (row.isNullAt(i)) {
                return source.name;
            }
            if (!source.isArray) {
                values[next++] = row.getDouble(i);
                continue;
            }
            List<Double> array = row.getList(i);
            if (array.size() != source.width) {
                throw new IllegalArgumentException("column '" + source.name + "' has arrays of " + source.width
                        + " and of " + array.size() + " values");
            }
            for (Double value : array) {
                if (value == null) {
                    return source.name;
                }
                values[next++] = value;
            }
        }
        return null;
    }

    /** Call it in a scope. */
    Map<String, NDArray> feedsOf(double[] batch) {
        NDArray matrix = NDArray.create(batch, batch.length / width, width);
        Map<String, NDArray> arrays = new HashMap<>();
        for (Feed feed : feeds) {
            if (feed.type == DataType.LONG || feed.type == DataType.UINT64) {
                requireAllDigits(feed, batch);
            }
            NDArray own = matrix.slice(1, feed.first, feed.width, 1).castTo(feed.type);
            arrays.put(feed.name, feed.isVector ? own.reshape(-1) : own);
        }
        return arrays;
    }

    private void requireAllDigits(Feed feed, double[] batch) {
        for (int first = feed.first; first < batch.length; first += width) {
            for (int i = first; i < first + feed.width; i++) {
                if (Math.abs(batch[i]) >= 0x1p53) {
                    throw new IllegalArgumentException(
                            "'" + feed.name + "' would lose digits: integers must be below 2^53, not " + batch[i]);
                }
            }
        }
    }
}
