package org.sdops.spark;

import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** Spark in the test's own JVM. */
public final class LocalSpark {
    private LocalSpark() {}

    public static SparkSession start(Path folder) {
        return SparkSession.builder()
                .master("local[2]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
                .getOrCreate();
    }
}
