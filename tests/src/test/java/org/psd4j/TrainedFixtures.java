package org.psd4j;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.psd4j.model.Inference;
import org.psd4j.model.Preprocessing;
import org.psd4j.model.PsdModel;
import org.psd4j.options.Encoder;
import org.psd4j.options.Pooling;
import org.psd4j.options.Rectifier;
import org.psd4j.zoo.Pretrained;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/**
 * A second set of saved files, in {@code fixtures/v1-trained}: models as training leaves them, checkpoints from the
 * middle of a layer, and the zoo's outputs. Release c295d85 wrote them by running this class, and the two checkpoints
 * of the command by being killed. Never rewrite them.
 */
public final class TrainedFixtures {
    static final List<String> MODELS = List.of("dense", "small-image", "merged-graph");
    static final List<String> CHECKPOINTS = List.of("patches", "crops", "graph");

    /** Wide outputs are thinned to about this many values. */
    private static final int KEPT_VALUES = 200;

    private TrainedFixtures() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        Path table = table(Files.createTempFile("table", ".csv"));
        Samples rows = new DataReader()
                .labelColumn("state")
                .idColumns(List.of("id"))
                .ignoreColumns(List.of("note"))
                .open(table);
        Samples images = Samples.of(input(12, 3, 20, 20))
                .withLabels(IntStream.range(0, 12).mapToObj(i -> "c" + i % 2).toList());
        ComputationGraph graph = graph();
        PsdPretrainer.builder().sampleSize(256).build().pretrain(graph, batches(32, 1, 8, 8));
        List<PsdModel> models = List.of(
                new Training().adjust(zoo -> zoo.units(12)).run(rows).model(),
                new Training().adjust(zoo -> zoo.units(4)).epochs(1).run(images).model(),
                PsdModel.builder(graph, Preprocessing.none(1, 8, 8)).build());
        for (int i = 0; i < models.size(); i++) {
            models.get(i).save(folder.resolve(MODELS.get(i) + ".zip"));
            Fixture.write(outputs(models.get(i)), folder.resolve(MODELS.get(i) + ".txt"));
        }
        for (Pretrained model : Pretrained.values()) {
            Fixture.write(outputs(model.load()), folder.resolve(model + ".txt"));
        }
        for (String name : CHECKPOINTS) {
            writeRun(name, folder, (checkpoint, listener) -> checkpointedRun(name, checkpoint, listener));
        }
    }

    /** Writes a run's checkpoint from its sixth step and its final parameters, and returns its network. */
    static Model writeRun(String name, Path folder, BiFunction<Path, PretrainListener, Model> run) throws IOException {
        Path running = folder.resolve("running");
        Model network = run.apply(running, new PretrainListener() {
            private int steps;

            @Override
            public void onStep(PretrainReport report) {
                if (++steps == 6) {
                    assertThat(running.toFile()
                                    .renameTo(
                                            folder.resolve(name + ".checkpoint").toFile()))
                            .isTrue();
                }
            }
        });
        Files.delete(running);
        Fixture.write(network.params().toDoubleVector(), folder.resolve(name + "-run.txt"));
        return network;
    }

    /** The {@link #outputParts}, one after another. */
    static double[] outputs(PsdModel model) {
        return outputParts(model).stream().flatMapToDouble(Arrays::stream).toArray();
    }

    /** The features, the last PSD layer's predicted codes, and any scores. */
    static List<double[]> outputParts(PsdModel model) {
        INDArray input = input(2, model.preprocessing().shape());
        return Stream.of(
                        model.features(input),
                        model.codes(input, Inference.PREDICTOR),
                        model.classNames().isEmpty() ? Nd4j.zeros(1) : model.scores(input))
                .map(part -> thinned(part).toArray())
                .toList();
    }

    /** Runs or resumes one of the {@link #CHECKPOINTS}, and returns its network. */
    static Model checkpointedRun(String name, Path checkpoint, PretrainListener listener) {
        ConvPsdLayer.Builder stage = new ConvPsdLayer.Builder(3).nOut(6).removePatchMean(true);
        Model network =
                switch (name) {
                    case "patches" ->
                        list(stage.stride(2)
                                .padding(1)
                                .rectifier(Rectifier.ABS)
                                .pooling(Pooling.max(2))
                                .build());
                    case "crops" ->
                        list(stage.encoder(Encoder.SHRINKAGE)
                                .trainOnCrops(6)
                                .lambda(20)
                                .build());
                    default -> graph();
                };
        return pretrained(network, checkpoint, listener, 1, 8, 8);
    }

    /** Runs or resumes three epochs on samples of the given shape, with a checkpoint at every step. */
    static Model pretrained(Model network, Path checkpoint, PretrainListener listener, int... shape) {
        PsdPretrainer.builder()
                .epochs(3)
                .sampleSize(128)
                .batchSize(32)
                .checkpoint(checkpoint, Duration.ZERO)
                .resume(true)
                .listener(listener)
                .build()
                .pretrain(network, batches(128, shape));
        return network;
    }

    /** Writes 256 rows of ten sensors, with an id, a note and a class. */
    public static Path table(Path file) throws IOException {
        Random random = new Random(1);
        List<String> lines = new ArrayList<>(List.of("id,s0,s1,s2,s3,s4,s5,s6,s7,s8,s9,note,state"));
        for (int row = 0; row < 256; row++) {
            double frequency = row % 2 == 0 ? 0.5 : 1.2;
            double phase = 7 * random.nextDouble();
            String cells = IntStream.range(0, 10)
                    .mapToObj(t -> String.format(
                            Locale.ROOT,
                            "%.2f",
                            100 + 40 * StrictMath.sin(frequency * t + phase) + random.nextGaussian()))
                    .collect(Collectors.joining(","));
            lines.add("r%d,%s,fine,%s".formatted(row, cells, row % 2 == 0 ? "idle" : "busy"));
        }
        return Files.write(file, lines);
    }

    private static MultiLayerNetwork list(ConvPsdLayer layer) {
        return new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list(layer)
                .setInputType(InputType.convolutional(8, 8, 1))
                .build());
    }

    /** A convolutional path and a dense one, merged. */
    private static ComputationGraph graph() {
        return new ComputationGraph(new NeuralNetConfiguration.Builder()
                .seed(1)
                .graphBuilder()
                .addInputs("image")
                .addLayer(
                        "maps",
                        new ConvPsdLayer.Builder(3)
                                .nOut(4)
                                .removePatchMean(true)
                                .build(),
                        "image")
                .addLayer("pooled", PyramidPoolingLayer.max(1, 2), "maps")
                .addLayer(
                        "whole",
                        new PsdLayer.Builder()
                                .nOut(8)
                                .rectifier(Rectifier.SPLIT)
                                .build(),
                        "image")
                .addLayer(
                        "out",
                        new OutputLayer.Builder()
                                .nOut(2)
                                .activation(Activation.SOFTMAX)
                                .build(),
                        "pooled",
                        "whole")
                .setOutputs("out")
                .setInputTypes(InputType.convolutional(8, 8, 1))
                .build());
    }

    static DataSetIterator batches(int samples, int... shape) {
        return Samples.of(input(samples, shape)).iterator(32);
    }

    static INDArray input(int samples, int... shape) {
        long[] batch = LongStream.concat(
                        LongStream.of(samples), Arrays.stream(shape).asLongStream())
                .toArray();
        int[] values = new Random(2)
                .ints(Arrays.stream(batch).reduce(1, Math::multiplyExact), 0, 256)
                .toArray();
        return Nd4j.createFromArray(values).castTo(DataType.FLOAT).reshape(batch);
    }

    private static DoubleStream thinned(INDArray array) {
        double[] values = array.dup('c').data().asDouble();
        int step = values.length / KEPT_VALUES | 1;
        return IntStream.iterate(0, i -> i < values.length, i -> i + step).mapToDouble(i -> values[i]);
    }
}
