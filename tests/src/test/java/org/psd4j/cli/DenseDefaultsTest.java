package org.psd4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;

class DenseDefaultsTest {
    @TempDir
    Path folder;

    /** Rows of a few hidden causes plus noise, in units and around means that differ from column to column. */
    private Path table(String name, int rows, int columns, double spread) throws IOException {
        Random mixing = new Random(0);
        double[][] weights = Stream.generate(
                        () -> mixing.doubles(columns, -1, 1).toArray())
                .limit(1 + columns / 3)
                .toArray(double[][]::new);
        Random random = new Random(name.hashCode());
        List<String> lines = new ArrayList<>(List.of(
                IntStream.range(0, columns).mapToObj(column -> "c" + column).collect(Collectors.joining(","))));
        for (int row = 0; row < rows; row++) {
            double[] causes = DoubleStream.generate(random::nextGaussian)
                    .limit(weights.length)
                    .toArray();
            lines.add(IntStream.range(0, columns)
                    .mapToDouble(column -> 10 * column
                            + (1 + column)
                                    * spread
                                    * (0.3 * random.nextGaussian()
                                            + IntStream.range(0, causes.length)
                                                    .mapToDouble(cause -> causes[cause] * weights[cause][column])
                                                    .sum()))
                    .mapToObj(Double::toString)
                    .collect(Collectors.joining(",")));
        }
        return Files.write(folder.resolve(name), lines);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 6, 21})
    void withNoFlagsTheCodesExplainNewRowsOfANarrowTableEvenFarOut(int columns) throws IOException {
        Path model = folder.resolve("model.zip");
        assertThat(Psd.succeed("train", table("train.csv", 129, columns, 1), "--out", model, "--json")
                        .out())
                .contains("\"warnings\":\"\"");

        for (double spread : new double[] {1, 3}) {
            assertThat(Psd.succeed(
                                    "encode",
                                    model,
                                    table("new.csv", 200, columns, spread),
                                    "--out",
                                    folder.resolve("codes.npy"),
                                    "--json")
                            .number("explainedVariance"))
                    .isGreaterThan(0.8);
        }
    }

    @Test
    void aTopKRunReportsHeldOutVarianceBesidePca() throws IOException {
        // Six columns with variances of 36, 25, 16, 9, 4 and 1, so two components explain 61 of 91.
        Nd4j.getRandom().setSeed(1);
        Path data = folder.resolve("rows.npy");
        Nd4j.writeAsNumpy(
                Nd4j.randn(DataType.FLOAT, 20_000, 6).muliRowVector(Nd4j.linspace(DataType.FLOAT, 1, 6, 1)),
                data.toFile());

        Psd trained = Psd.succeed(
                "train",
                data,
                "--units=32",
                "--active=2",
                "--epochs=2",
                "--out",
                folder.resolve("model.zip"),
                "--json");

        assertThat(trained.number("heldOutSamples")).isEqualTo(1000);
        assertThat(trained.number("pcaExplainedVariance")).isCloseTo(61.0 / 91, within(0.03));
        assertThat(trained.number("heldOutExplainedVariance")).isGreaterThan(0.85);
        assertThat(2.0 / 32).isBetween(trained.number("leastFrequency"), trained.number("greatestFrequency"));
    }
}
