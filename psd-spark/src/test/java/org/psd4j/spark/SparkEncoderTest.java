package org.psd4j.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.psd4j.spark.LocalSpark.SPARK;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.api.java.JavaPairRDD;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.ConvPsdLayer;
import org.psd4j.PretrainResult;
import org.psd4j.PsdPretrainer;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.Pictures;
import org.psd4j.zoo.data.ImageFolder;
import org.psd4j.zoo.data.ImagePipeline;
import org.psd4j.zoo.internal.Stacks;
import scala.Tuple2;

@EnabledForJreRange(max = JRE.JAVA_21, disabledReason = "Spark 3.5 does not run on later JDKs")
class SparkEncoderTest {
    private static ImagePipeline pipeline() {
        return ImagePipeline.grey().resize(16, 16);
    }

    private static MultiLayerNetwork network() {
        return Stacks.of(
                1,
                new int[] {1, 16, 16},
                new ConvPsdLayer.Builder(5)
                        .nOut(6)
                        .removePatchMean(true)
                        .rectifier(Rectifier.ABS)
                        .pooling(Pooling.average(4))
                        .build());
    }

    @Test
    void imageFilesArePretrainedOnAndEncodeAsTheyDoLocally(@TempDir Path folder) throws IOException {
        Random random = new Random(1);
        for (int number = 0; number < 9; number++) {
            BufferedImage image = new BufferedImage(20 + number, 24, BufferedImage.TYPE_INT_RGB);
            image.setRGB(0, 0, 20, 24, random.ints(480).toArray(), 0, 20);
            Pictures.save(image, folder.resolve("class " + number % 2).resolve("_DSC" + number + ".PNG"));
        }
        Files.writeString(folder.resolve("class 0/notes.txt"), "not an image");
        Files.writeString(folder.resolve("class 0/._0.PNG"), "not an image");
        JavaPairRDD<String, INDArray> images = SparkImages.read(SPARK, folder.toString(), SparkEncoderTest::pipeline);

        MultiLayerNetwork network = network();
        PretrainResult result = SparkPretrainer.of(
                        PsdPretrainer.builder().epochs(2).sampleSize(900).build())
                .pretrain(network, images.values().map(image -> new DataSet(image, null)));
        assertThat(result.layers().get(0).samples()).isEqualTo(900);

        PsdModel model =
                PsdModel.builder(network, Preprocessing.perSample(1, 16, 16)).build();
        Map<String, float[]> features = SparkEncoder.encode(model, images).collectAsMap();
        assertThat(features).hasSize(9);
        for (Path file : ImageFolder.list(folder).files()) {
            assertThat(features.get("file:" + file))
                    .isEqualTo(model.features(pipeline().read(file)).toFloatVector());
        }

        Files.writeString(folder.resolve("class 1/broken.png"), "not an image");
        assertThatThrownBy(() -> SparkImages.read(SPARK, folder.toString(), SparkEncoderTest::pipeline)
                        .count())
                .hasMessageContaining("broken.png");
    }

    @Test
    void aSampleOfTheWrongShapeIsNamedByItsKey() {
        PsdModel model =
                PsdModel.builder(network(), Preprocessing.none(1, 16, 16)).build();
        JavaPairRDD<String, INDArray> samples = SPARK.parallelizePairs(
                List.of(new Tuple2<>("flat", Nd4j.ones(256)), new Tuple2<>("narrow", Nd4j.ones(32, 8))));
        assertThatThrownBy(() -> SparkEncoder.encode(model, samples).count())
                .hasMessageContaining("narrow has [32, 8]");
    }
}
