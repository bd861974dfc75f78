package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Columns;
import org.psd4j.model.Inference;
import org.psd4j.model.Normalization;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.internal.Stacks;
import org.psd4j.zoo.job.Training;

/**
 * The saved files that every later version must open. To add a set after a change of format, run this class with the
 * new folder, such as {@code tests/src/test/resources/fixtures/v2}. Never rewrite an old one.
 */
final class Fixture {
    static final List<String> MODELS = List.of("convolutional", "graph", "table");

    private Fixture() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectory(Path.of(arguments[0]));
        int[] image = {2, 10, 9};
        MultiLayerNetwork stack = Stacks.of(
                1,
                image,
                new ContrastNormalizationLayer(3),
                new ConvPsdLayer.Builder(3, 2)
                        .nOut(6)
                        .padding(1, 0)
                        .rectifier(Rectifier.SPLIT)
                        .contrastNormalization(3)
                        .pooling(Pooling.max(2).stride(2, 1))
                        .build(),
                new ConvPsdLayer.Builder(2)
                        .nOut(4)
                        .encoder(Encoder.SHRINKAGE)
                        .removePatchMean(true)
                        .convolutionMode(ConvolutionMode.Same)
                        .trainOnCrops(4)
                        .lambda(0.2)
                        .rectifier(Rectifier.ABS)
                        .build(),
                PyramidPoolingLayer.average(1, 2).withUnitLevels(),
                new PowerNormalizationLayer(),
                new PsdLayer.Builder()
                        .nOut(5)
                        .lambda(0.1)
                        .alpha(Double.POSITIVE_INFINITY)
                        .build(),
                new LengthNormalizationLayer(),
                new OutputLayer.Builder().nOut(2).activation(Activation.SOFTMAX).build());
        PsdPretrainer.builder()
                .sampleSize(200)
                .build()
                .pretrain(stack, Samples.of(input(image)).iterator(4));
        Preprocessing global =
                Preprocessing.fit(Normalization.GLOBAL, Samples.of(input(image)).iterator(4));
        Samples rows = Samples.of(input(6))
                .withLabels(IntStream.range(0, 8)
                        .mapToObj(row -> row % 2 == 0 ? "even" : "odd")
                        .toList());
        PsdModel table = new Training()
                .adjust(zoo -> zoo.units(4))
                .normalization(Normalization.COLUMN)
                .run(rows)
                .model();
        List<PsdModel> models = List.of(
                PsdModel.builder(stack, global).classNames(List.of("a", "b")).build(),
                PsdModel.builder(stack.toComputationGraph(), Preprocessing.perSample(image))
                        .build(),
                PsdModel.builder(table.network(), table.preprocessing())
                        .classNames(table.classNames())
                        .usualRange(table.usualRange().orElseThrow())
                        .columns(new Columns(
                                List.of("id", "a", "b", "c", "d", "e", "f", "kind"),
                                true,
                                "kind",
                                List.of("id"),
                                List.of()))
                        .build());
        for (int i = 0; i < models.size(); i++) {
            models.get(i).save(folder.resolve(MODELS.get(i) + ".zip"));
            write(outputs(models.get(i)), folder.resolve(MODELS.get(i) + ".txt"));
        }
        Path running = folder.resolve("running");
        PretrainListener copy = new PretrainListener() {
            @Override
            public void onEpoch(PretrainReport report) {
                if (report.layer().equals("layer1") && report.epoch() == 2) {
                    assertThat(running.toFile()
                                    .renameTo(folder.resolve("run.checkpoint").toFile()))
                            .isTrue();
                }
            }
        };
        write(checkpointedRun(running, copy), folder.resolve("run.txt"));
        Files.delete(running);
    }

    /** Scores, then the last layer's optimal codes, which depend on its dictionary and λ. */
    static double[] outputs(PsdModel model) {
        INDArray input = input(model.preprocessing().shape());
        return Nd4j.hstack(model.scores(input), model.codes(input, Inference.OPTIMAL))
                .dup('c')
                .data()
                .asDouble();
    }

    /** Returns the final parameters. */
    static double[] checkpointedRun(Path checkpoint, PretrainListener listener) {
        MultiLayerNetwork network = Stacks.of(
                1,
                new int[] {6},
                new PsdLayer.Builder().nOut(5).build(),
                new PsdLayer.Builder().nOut(3).lambda(0.1).build());
        Samples rows = Samples.of(input(6));
        PsdPretrainer.builder()
                .epochs(3)
                .stopEarly(rows.iterator(8), 3)
                .checkpoint(checkpoint, Duration.ZERO)
                .resume(true)
                .listener(listener)
                .build()
                .pretrain(network, rows.iterator(4));
        return network.params().toDoubleVector();
    }

    private static INDArray input(int... shape) {
        int length = 8 * Arrays.stream(shape).reduce(1, Math::multiplyExact);
        return Nd4j.createFromArray(
                        IntStream.range(0, length).map(i -> i * i % 23).toArray())
                .castTo(DataType.FLOAT)
                .reshape(ArrayUtils.insert(0, shape, 8));
    }

    static void write(double[] values, Path file) throws IOException {
        Files.write(
                file,
                Arrays.stream(values)
                        .mapToObj(value -> Float.toString((float) value))
                        .toList());
    }
}
