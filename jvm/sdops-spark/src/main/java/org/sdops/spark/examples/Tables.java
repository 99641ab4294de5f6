package org.sdops.spark.examples;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Reads a table with Spark's own readers. */
final class Tables {
    private static final String UNPARSED = "(unparsed row)";

    /** CSV as spreadsheets write it, and as people type it. */
    private static final Map<String, String> CSV = Map.of(
            "header", "true",
            "multiLine", "true",
            "escape", "\"",
            "ignoreLeadingWhiteSpace", "true",
            "ignoreTrailingWhiteSpace", "true",
            "columnNameOfCorruptRecord", UNPARSED);

    private Tables() {}

    /**
     * A table that has the named columns. The option "format" names the reader, which gets the others. Without it, a
     * name that ends in .csv or .tsv, perhaps before a compression's ending, is such a file, and any other is Parquet.
     */
    static Dataset<Row> read(SparkSession spark, String path, Map<String, String> options, String... columns) {
        String name = path.toLowerCase(Locale.ROOT).replaceFirst("(\\.(gz|bz2|zst))?/*$", "");
        String format =
                options.getOrDefault("format", name.endsWith(".csv") || name.endsWith(".tsv") ? "csv" : "parquet");
        DataFrameReader reader = spark.read().format(format);
        boolean isCsv = format.equalsIgnoreCase("csv");
        if (isCsv) {
            reader.options(CSV).option("delimiter", name.endsWith(".tsv") ? "\t" : ",");
            // LF also serves CRLF and a mix of the two, since white space is trimmed.
            reader.option("lineSep", endsLinesWithCr(spark, path) ? "\r" : "\n");
        }
        Dataset<Row> table = reader.options(options).load(path);
        for (String column : columns) {
            if (Stream.of(table.columns()).noneMatch(column::equalsIgnoreCase)) {
                throw new IllegalArgumentException("there is no column '" + column + "' among "
                        + Arrays.toString(table.columns())
                        + (isCsv ? "; the first line must have the names, and --sep=';' gives another separator" : ""));
            }
        }
        return isCsv ? wholeRows(reader, path, table.schema()) : table;
    }

    /** As Excel's "CSV (Macintosh)" does. */
    private static boolean endsLinesWithCr(SparkSession spark, String path) {
        return spark.read().option("lineSep", "\n").textFile(path).takeAsList(1).stream()
                .anyMatch(line -> line.trim().contains("\r"));
    }

    /** A column's own name, whatever signs it has. */
    static Column column(String name) {
        return functions.col("`" + name.replace("`", "``") + "`");
    }

    /** Drops the blank rows, and refuses one with too many or too few fields. */
    private static Dataset<Row> wholeRows(DataFrameReader reader, String path, StructType header) {
        // Uncached, Spark would parse only the columns that a query reads, and so count no fields.
        Dataset<Row> rows =
                reader.schema(header.add(UNPARSED, "string")).load(path).cache();
        List<Row> broken = rows.filter(column(UNPARSED).rlike("[\\p{L}\\p{N}]")).takeAsList(1);
        if (!broken.isEmpty()) {
            String row = broken.get(0).getString(header.size()).strip();
            throw new IllegalArgumentException("a row does not have the header's " + header.size() + " fields"
                    + (row.lines().count() > 1 ? ", perhaps for an open quote or mixed line ends: " : ": ") + row);
        }
        return rows.filter(Stream.of(header.fieldNames())
                        .map(field -> column(field).isNotNull())
                        .reduce(Column::or)
                        .orElseThrow())
                .drop(UNPARSED);
    }
}
