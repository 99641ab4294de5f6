package org.sdops.spark.examples;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StringType;

/** Finds a row of totals, as spreadsheets have. It would be fitted as a large observation. */
final class Totals {
    /** With fewer, as in 1, 2, 3, a value is often the sum of the others by chance. */
    private static final int FEWEST_ROWS = 4;
    /** Of a total, for values that were rounded after it was taken. */
    private static final double ROUNDING = 1e-3;

    private static final String LABEL = "(?i)^\\s*(grand |sub-?)?totals?:?\\s*$";

    private Totals() {}

    static void refuse(Dataset<Row> table, String... columns) {
        for (String name : columns) {
            Column number = Tables.column(name).cast("double");
            Row all = table.agg(functions.count(number), functions.max(number), functions.sum(number))
                    .first();
            if (all.getLong(0) >= FEWEST_ROWS && Math.abs(all.getDouble(2) / all.getDouble(1) - 2) <= ROUNDING) {
                refuseAny(
                        table.filter(number.equalTo(all.getDouble(1))),
                        "has the total of the others in '" + name + "'");
            }
        }
        Stream.of(table.schema().fields())
                .filter(field -> field.dataType() instanceof StringType)
                .map(field -> Tables.column(field.name()).rlike(LABEL))
                .reduce(Column::or)
                .ifPresent(isLabelled -> refuseAny(table.filter(isLabelled), "is labelled as a total"));
    }

    private static void refuseAny(Dataset<Row> rows, String fault) {
        List<Row> first = rows.takeAsList(1);
        if (!first.isEmpty()) {
            throw new IllegalArgumentException("a row " + fault
                    + ". Remove it, or give --totals=false if it is an observation: "
                    + first.get(0).mkString(","));
        }
    }
}
