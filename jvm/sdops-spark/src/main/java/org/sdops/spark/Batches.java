package org.sdops.spark;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.DoubleStream;
import org.apache.spark.sql.Row;

/** Packs rows of doubles into matrices in C order, which Spark can cache, spill and move like any data. */
final class Batches implements Iterator<double[]> {
    private final Iterator<Row> rows;
    private final List<String> columns;
    private final int mostRows;

    Batches(Iterator<Row> rows, List<String> columns, int mostRows) {
        this.rows = rows;
        this.columns = columns;
        this.mostRows = mostRows;
    }

    @Override
    public boolean hasNext() {
        return rows.hasNext();
    }

    @Override
    public double[] next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        DoubleStream.Builder batch = DoubleStream.builder();
        for (int taken = 0; taken < mostRows && rows.hasNext(); taken++) {
            Row row = rows.next();
            for (int column = 0; column < columns.size(); column++) {
                if (row.isNullAt(column)) {
                    throw new IllegalArgumentException(
                            "column '" + columns.get(column) + "' has a value that is missing or no number");
                }
                batch.add(row.getDouble(column));
            }
        }
        return batch.build().toArray();
    }
}
