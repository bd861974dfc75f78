package org.psd4j.spark.internal;

import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.slf4j.LoggerFactory;

/** Kryo cannot copy ND4J's off-heap arrays by itself, and its own error does not say so. */
public final class Kryo {
    private Kryo() {}

    /** Returns what to change, if Spark is set to use Kryo with no registrator. */
    public static Optional<String> advice(SparkContext spark) {
        SparkConf conf = spark.getConf();
        return conf.get("spark.serializer", "").contains("Kryo")
                        && conf.get("spark.kryo.registrator", "").isEmpty()
                ? Optional.of("Spark is using Kryo, which cannot copy an INDArray or a DataSet by itself. Add"
                        + " org.nd4j:nd4j-kryo_2.12 and set spark.kryo.registrator to org.nd4j.kryo.Nd4jRegistrator,"
                        + " or use Spark's default serialiser.")
                : Optional.empty();
    }

    /**
     * Logs the advice now. Lazy work fails later, inside the user's own Spark action, where the failure cannot be
     * explained.
     */
    public static void warn(SparkContext spark) {
        advice(spark).ifPresent(LoggerFactory.getLogger(Kryo.class)::warn);
    }
}
