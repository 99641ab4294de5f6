package org.sdops.spark;

import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.Row;

/** Packs rows into matrices in C order, which Spark can cache, spill and move like any data. */
final class Batches implements Iterator<double[]> {
    private final Iterator<Row> rows;
    private final Layout layout;
    private final int mostRows;

    Batches(Iterator<Row> rows, Layout layout, int mostRows) {
        this.rows = rows;
        this.layout = layout;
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
        int width = layout.width();
        double[] batch = new double[width];
        int taken = 0;
        for (; taken < mostRows && rows.hasNext(); taken++) {
            if (taken * width == batch.length) {
                batch = Arrays.copyOf(batch, Math.min(2 * taken, mostRows) * width);
            }
            String lacking = layout.read(rows.next(), batch, taken * width);
            if (lacking != null) {
                throw new IllegalArgumentException("column '" + lacking + "' has a missing value");
            }
        }
        return Arrays.copyOf(batch, taken * width);
    }
}
