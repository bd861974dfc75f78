package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.math.NumberUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.psd4j.model.PsdModel;
import org.psd4j.zoo.Architecture;
import org.psd4j.zoo.data.DataReader;
import org.psd4j.zoo.data.Samples;
import org.psd4j.zoo.job.Training;

/** A sample's result is the same alone, in company, in another order and after saving, for every architecture. */
class CompanyTest {
    private static final int SAMPLES = 24;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "DENSE, 12, encode predict",
        "ONE_STAGE, 1 48 48, encode predict score",
        "TWO_STAGE, 1 64 64, encode predict",
        "SMALL_IMAGE, 1 28 28, encode predict",
        "SMALL_COLOUR, 3 32 32, encode predict",
        "MULTI_PATH, 3 64 64, encode predict",
        "SIGNAL, 2 40, encode predict",
        "ANOMALY, 6, encode score",
        "ANOMALY, 1 32 32, score"
    })
    void aSamplesResultIsItsOwn(Architecture architecture, String sizes, String commands) throws IOException {
        Random random = new Random(architecture.ordinal());
        long[] shape = Arrays.stream((SAMPLES + " " + sizes).split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
        INDArray values = Nd4j.createFromArray(
                        random.doubles(Arrays.stream(shape).reduce(1, Math::multiplyExact), 0, 255)
                                .toArray())
                .castTo(DataType.FLOAT)
                .reshape(shape);
        if (architecture == Architecture.SIGNAL) {
            for (int series = 1; series < SAMPLES; series++) {
                values.get(
                                NDArrayIndex.point(series),
                                NDArrayIndex.all(),
                                NDArrayIndex.interval(20 + random.nextInt(20), 40))
                        .assign(Float.NaN);
            }
        }
        Path labels = Files.writeString(folder.resolve("labels.csv"), "label\n" + "a\nb\n".repeat(SAMPLES / 2));
        DataReader reader = new DataReader().signals(architecture == Architecture.SIGNAL);
        int[] all = IntStream.range(0, SAMPLES).toArray();
        Path saved = folder.resolve("model.zip");
        PsdModel model;
        try (Samples samples =
                (commands.contains("predict") ? reader.labels(labels) : reader).open(file(values, all))) {
            model = new Training()
                    .architecture(architecture)
                    .epochs(1)
                    .run(samples)
                    .model();
        }
        model.save(saved);
        assertThat(PsdModel.load(saved).features(values)).isEqualTo(model.features(values));

        int[] others = random.ints(0, SAMPLES).distinct().limit(7).toArray();
        for (String command : commands.split(" ")) {
            List<String> together = results(command, saved, file(values, all));
            for (int[] rows : new int[][] {others, {others[0]}}) {
                List<String> apart = results(command, saved, file(values, rows));
                assertThat(apart).hasSize(rows.length);
                for (int row = 0; row < rows.length; row++) {
                    assertSame(apart.get(row), together.get(rows[row]));
                }
            }
        }
    }

    private Path file(INDArray values, int[] rows) throws IOException {
        Path file = folder.resolve("samples.npy");
        Nd4j.writeAsNumpy(
                Nd4j.stack(
                        0,
                        Arrays.stream(rows)
                                .mapToObj(row -> values.slice(row).dup('c'))
                                .toArray(INDArray[]::new)),
                file.toFile());
        return file;
    }

    /** Returns each sample's line, without the row number and the incident, which do depend on its company. */
    private List<String> results(String command, Path model, Path data) throws IOException {
        Path out = folder.resolve("out.csv");
        Psd.succeed(command, model, data, "--out", out);
        List<String> lines = Files.readAllLines(out);
        List<String> header = List.of(lines.get(0).split(","));
        return lines.stream()
                .skip(1)
                .map(line -> line.split(",", -1))
                .map(cells -> IntStream.range(0, cells.length)
                        .filter(at -> !List.of("row", "incident").contains(header.get(at)))
                        .mapToObj(at -> cells[at])
                        .collect(Collectors.joining(",")))
                .toList();
    }

    private static void assertSame(String actual, String expected) {
        String[] cells = actual.split(",");
        String[] wanted = expected.split(",");
        assertThat(cells).hasSameSizeAs(wanted);
        for (int at = 0; at < cells.length; at++) {
            if (NumberUtils.isCreatable(wanted[at])) {
                double value = Double.parseDouble(wanted[at]);
                assertThat(Double.parseDouble(cells[at])).isCloseTo(value, within(1e-4 * (1 + Math.abs(value))));
            } else {
                assertThat(cells[at]).isEqualTo(wanted[at]);
            }
        }
    }
}
