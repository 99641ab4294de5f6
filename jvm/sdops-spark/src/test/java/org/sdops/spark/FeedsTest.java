package org.sdops.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;

/** A value reaches its placeholder unchanged, or is refused. */
class FeedsTest {
    @TempDir
    private static Path folder;

    private static SparkSession spark;

    @BeforeAll
    static void start() {
        spark = LocalSpark.start(folder);
    }

    @AfterAll
    static void stop() {
        spark.close();
    }

    private static Graph graph(DataType type) {
        Graph graph = new Graph();
        graph.setLosses(graph.placeholder("x", type, -1, 1)
                .castTo(DataType.DOUBLE)
                .rename("z")
                .sub(graph.variable("w", NDArray.zeros(DataType.DOUBLE)))
                .square());
        return graph;
    }

    private static Row score(Graph graph, Dataset<Row> data) {
        return new GraphScorer(graph)
                .feed("x", "a")
                .score(data, "z", "z")
                .collectAsList()
                .get(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            BOOL | true | 1
            BOOL | 0.0 | 0
            BYTE | -128 | -128
            UBYTE | 255d | 255
            INT | array(2147483647L) | 2147483647
            UINT32 | ' 4294967295' | 4294967295
            LONG | -9007199254740991.00 | -9007199254740991
            HALF | 65519 | 65504
            FLOAT | double('nan') | NaN
            FLOAT | double('-inf') | -Infinity
            DOUBLE | '1e-3' | 0.001
            """)
    void takes(DataType type, String value, double expected) {
        assertEquals(
                expected,
                score(graph(type), spark.sql("select " + value + " as a")).getDouble(1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INT | double('nan') | NaN
            INT | 2.7d | 2.7
            INT | 3e9 | 3.0E9
            INT | array(float('inf')) | Infinity
            INT | 2.000000000000000000001 | 2.000000000000000000001
            BOOL | 2 | 2
            BOOL | array(0.5) | 0.5
            BYTE | 128 | 128
            UBYTE | -1 | -1
            SHORT | -32769 | -32769
            UINT16 | 65536 | 65536
            UINT32 | 4294967296 | 4294967296
            LONG | 9007199254740993 | 9007199254740993
            UINT64 | array(-1) | -1
            HALF | 65520 | 65520
            BFLOAT16 | 3.4e38 | 3.4E38
            FLOAT | -1e39 | -1.0E39
            DOUBLE | '1e999' | 1e999
            DOUBLE | array('1,5') | 1,5
            DOUBLE | date'2024-05-06' | 2024-05-06
            DOUBLE | array(timestamp'2024-05-06 07:08:09') | [2024-05-06 07:08:09]
            DOUBLE | array(array(1)) | [[1]]
            DOUBLE | map(1, 2) | {1 -> 2}
            """)
    void refuses(DataType type, String value, String shown) {
        Graph graph = graph(type);
        Dataset<Row> data = spark.sql("select " + value + " as a");
        for (Executable attempt : List.<Executable>of(
                () -> score(graph, data),
                () -> new GraphFitter(graph).feed("x", "a").fit(data))) {
            String message = assertThrows(Exception.class, attempt).getMessage();
            assertTrue(message.contains("column 'a' has '" + shown + "'"), message);
        }
    }

    @Test
    void aBadValueIsFoundBeyondTheSample() {
        Dataset<Row> data = spark.range(3000).selectExpr("if(id = 2999, 0.5, id) as a");
        String message = assertThrows(Exception.class, () -> score(graph(DataType.INT), data))
                .getMessage();
        assertTrue(message.contains("column 'a' has '0.5'"), message);
    }

    @Test
    void aScoreThatALongCannotHoldIsRefused() {
        Graph graph = new Graph();
        graph.placeholder("x", DataType.DOUBLE, -1).castTo(DataType.UINT64).rename("z");
        assertEquals(
                9_000_000_000_000_000_000L,
                score(graph, spark.sql("select 9e18 as a")).getLong(1));
        String message = assertThrows(Exception.class, () -> score(graph, spark.sql("select 1e19 as a")))
                .getMessage();
        assertTrue(message.contains("too large for Spark's long"), message);
    }
}
