package org.sdops.spark.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.sdops.spark.LocalSpark;

/** Tables as people save them. */
class BoxCoxTest {
    private static final String CLEAN =
            "name,Sepal.Length\na,1.2\nb,2.9\nc,3.4\nd,4.1\ne,4.4\nf,5.3\ng,6\nh,7.7\ni,9.5\nj,12.8\n";

    @TempDir
    private static Path folder;

    private static SparkSession spark;

    record Table(String file, String text, String note, String... options) {
        List<String> fit() throws IOException {
            Path path = Files.createTempDirectory(folder, "table").resolve(file);
            try (OutputStream plain = Files.newOutputStream(path);
                    OutputStream out = file.endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
                out.write(text.getBytes(StandardCharsets.UTF_8));
            }
            return BoxCox.run(
                    spark,
                    Stream.concat(Stream.of(options), Stream.of(path.toString(), "Sepal.Length"))
                            .toArray(String[]::new));
        }

        @Override
        public String toString() {
            return note;
        }
    }

    @BeforeAll
    static void start() {
        spark = LocalSpark.start(folder);
    }

    @AfterAll
    static void stop() {
        spark.close();
    }

    static Stream<Table> ordinary() {
        return Stream.of(
                new Table(
                        "UP.CSV",
                        "\ufeff" + CLEAN.replaceAll("(.*),(.*)", "$2,$1").replace("\n", "\r\n"),
                        "from Excel"),
                new Table("a.csv.gz", CLEAN.replace(",", " , "), "compressed, with spaces"),
                new Table("a.csv", CLEAN.replaceAll("\n(?=[a-d])", "\r\n"), "CRLF, then LF"),
                new Table("a.csv", CLEAN.replaceAll("\n(?=[e-g])", "\r\n"), "LF, then CRLF"),
                new Table("a.csv", CLEAN.replace('\n', '\r'), "CR"),
                new Table("a.csv", CLEAN.replace("j,", "Total,"), "an observation named Total", "--totals=false"),
                new Table("a.tsv", CLEAN.replace(',', '\t'), "tabs"),
                new Table("a.txt", CLEAN.replace(',', ';'), "semicolons", "--format=csv", "--sep=;"),
                new Table(
                        "a.csv",
                        CLEAN.replace("c,", "\n,\n  \n,,,\n\"two\n\"\"lines\"\", here\","),
                        "blank rows and quotes"));
    }

    @ParameterizedTest
    @MethodSource("ordinary")
    void givesTheCleanFilesFit(Table table) throws IOException {
        List<String> lines = table.fit();
        assertEquals(0.3336, Double.parseDouble(lines.get(0).replace("Sepal.Length: lambda = ", "")), 1e-4);
        assertEquals("Fitted to 10 rows", lines.get(1));
    }

    static Stream<Table> faulty() {
        return Stream.of(
                new Table("a.csv", CLEAN + "k,1,200\n", "2 fields: k,1,200"),
                new Table("a.csv", CLEAN + "Summe,57.3\n", "observation: Summe,57.3"),
                new Table("a.csv", CLEAN.replace("\na,", "\n,57.31\na,"), "total of the others in 'Sepal.Length'"),
                new Table("a.csv", CLEAN.replace("d,", "Subtotal,7.5\nd,"), "observation: Subtotal,7.5"),
                new Table("a.csv", CLEAN.replace("\ni", "\ri"), "mixed line ends"),
                new Table("a.csv", CLEAN + "k,0\n", "'Sepal.Length' has '0', which is not positive"),
                new Table("a.csv", CLEAN + "k,NA\n", "'NA', which is no finite number"),
                new Table("a.csv", CLEAN + "k,NaN\n", "'NaN', which is no finite number"),
                new Table("a.csv", CLEAN + "k,\n", "'Sepal.Length' has an empty cell"),
                new Table("a.csv", "Flowers\n" + CLEAN, "among [Flowers]; the first line"),
                new Table("a.csv", CLEAN.replace(',', ';'), "--sep="),
                new Table("a.csv", "name,Sepal.Length\n", "but no rows"),
                new Table("a.csv", "", "among []"),
                new Table("a.txt", CLEAN, "not a Parquet file"));
    }

    @ParameterizedTest
    @MethodSource("faulty")
    void namesTheCauseInOneLine(Table table) {
        String line = BoxCox.causeOf(assertThrows(Exception.class, table::fit));
        assertTrue(line.contains(table.note) && line.lines().count() == 1, line);
    }
}
