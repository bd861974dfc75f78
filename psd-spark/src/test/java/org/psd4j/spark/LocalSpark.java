package org.psd4j.spark;

import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** One Spark for all tests: two cores, on loopback, with no UI. A task may fail once. */
final class LocalSpark {
    static final JavaSparkContext SPARK = new JavaSparkContext(new SparkConf()
            .setMaster("local[2,2]")
            .setAppName("tests")
            .set("spark.ui.enabled", "false")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.driver.bindAddress", "127.0.0.1"));

    private LocalSpark() {}
}
