package org.psd4j.spark.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.psd4j.PretrainListener;
import org.psd4j.PsdPretrainer;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.spark.SparkEncoder;
import org.psd4j.spark.SparkImages;
import org.psd4j.spark.SparkPretrainer;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.PsdZooModel;
import org.psd4j.zoo.data.ImagePipeline;

/** A job for {@code spark-submit}, to copy and change. It uses only the public API; docs/spark.md has its command. */
public final class ExampleJob {
    private static final int SIDE = 64;

    private ExampleJob() {}

    /** Pretrains on the images under the first folder, and writes model.zip and features/ under the second. */
    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 2) {
            throw new IllegalArgumentException("Give two Hadoop folders: one of images, and one for the results.");
        }
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("psd4j"))) {
            JavaPairRDD<String, INDArray> images = SparkImages.read(
                            spark, arguments[0], () -> ImagePipeline.grey().resize(SIDE, SIDE))
                    .persist(StorageLevel.DISK_ONLY());

            MultiLayerNetwork network = PsdZooModel.builder(Architecture.SMALL_IMAGE)
                    .inputShape(1, SIDE, SIDE)
                    .units(64)
                    .build()
                    .init();
            PsdPretrainer pretrainer = PsdPretrainer.builder()
                    .epochs(3)
                    .sampleSize(25_600)
                    .listener(PretrainListener.progressBar())
                    .build();
            SparkPretrainer.of(pretrainer).pretrain(network, images.values().map(image -> new DataSet(image, null)));

            PsdModel model =
                    PsdModel.builder(network, Preprocessing.none(1, SIDE, SIDE)).build();
            Path file = new Path(arguments[1], "model.zip");
            try (OutputStream out =
                    file.getFileSystem(spark.hadoopConfiguration()).create(file, false)) {
                model.save(out);
            }
            SparkEncoder.encode(model, images)
                    .map(row -> row._1() + "\t" + Arrays.toString(row._2()))
                    .saveAsTextFile(new Path(arguments[1], "features").toString());
        }
    }
}
