package org.psd4j.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.PsdLayer;
import org.psd4j.PsdPretrainer;
import org.psd4j.zoo.internal.Stacks;

@EnabledForJreRange(max = JRE.JAVA_21, disabledReason = "Spark 3.5 does not run on later JDKs")
class KryoTest {
    /** A JVM has one Spark context, so this runs in its own. */
    public static void main(String[] arguments) {
        System.setProperty("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
        try (JavaSparkContext spark = LocalSpark.SPARK) {
            SparkPretrainer.of(PsdPretrainer.builder().build())
                    .pretrain(
                            Stacks.of(
                                    1,
                                    new int[] {4},
                                    new PsdLayer.Builder().nOut(2).build()),
                            spark.parallelize(List.of(new DataSet(Nd4j.ones(8, 4), null))));
        }
    }

    @Test
    void aFailureUnderKryoNamesTheRegistrator() throws Exception {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), KryoTest.class.getName()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();

        assertThat(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .contains("IllegalStateException: Spark is using Kryo", "org.nd4j.kryo.Nd4jRegistrator");
        assertThat(process.waitFor()).isNotZero();
    }
}
